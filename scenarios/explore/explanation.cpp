#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/explanation.hpp>

namespace stressprim::explore {
namespace {

using Frames = std::vector<results::Frame>;

std::uintptr_t address_of(const TracedStep& traced) { return reinterpret_cast<std::uintptr_t>(traced.step.address); }

std::string title_of(const Evidence& evidence) {
  const Step& step = evidence.at.step;
  const bool has_size = (step.action == Action::read || step.action == Action::write) &&
                        (evidence.role == "reads" || evidence.role == "writes");
  return fmt::format("{} {}{}", thread_name(evidence.at.site.thread), evidence.role,
                     has_size ? " " + bytes_text(step.value) : "");
}

// The name of the library that a frame is in, going by where libraries are kept; empty for the user's own code.
std::string library_of(const results::Frame& frame) {
  for (const std::string_view folder : {"/_deps/", "/third_party/", "/third-party/", "/3rdparty/", "/vendor/",
                                        "/external/", "/usr/include/", "/usr/local/include/"}) {
    const std::size_t at = frame.file.rfind(folder);
    if (at == std::string::npos || frame.plumbing) continue;
    const std::size_t start = at + folder.size();
    return frame.file.substr(start, frame.file.find('/', start) - start);
  }
  const std::string module = std::filesystem::path(frame.module).filename();
  const bool is_shared = module.starts_with("lib") && module.find(".so") != std::string::npos;
  return is_shared && !frame.plumbing ? module : "";
}

class Explainer {
 public:
  Explainer(const Fault& fault, const Trace& trace, symbols::Symbols& symbols)
      : fault_(fault), trace_(trace), symbols_(symbols) {}

  results::Failure run() && {
    add_stacks();
    if (fault_.kind == "data-race") {
      add_object();
      note_relaxed_access_before_delete();
    }
    if (!note_semaphore_bug()) note_library();
    return std::move(failure_);
  }

 private:
  // A pool of workers that all wait at one place has one stack.
  void add_stacks() {
    std::vector<std::string> places;
    std::map<std::pair<std::string, CallStack>, std::pair<std::size_t, int>> alike;
    for (const Evidence& evidence : fault_.evidence) {
      const auto [entry, fresh] = alike.try_emplace({evidence.role, evidence.stack}, failure_.stacks.size(), 0);
      auto& [index, others] = entry->second;
      if (!fresh && fault_.kind != "data-race") {
        ++others;
        continue;
      }
      Frames frames = symbols_.stack(evidence.stack);
      // A check of the harness's own has no place in the user's code.
      if (fault_.kind == "invariant" && std::ranges::all_of(frames, &results::Frame::plumbing)) continue;
      failure_.stacks.push_back({title_of(evidence), std::move(frames)});
      const results::Frame own = symbols::own_frame(failure_.stacks.back().frames);
      if (own.line != 0 && places.size() < most_places) places.push_back(symbols::place_of(own));
      if (evidence.at.step.action != Action::allocate) libraries_.insert(library_of(own));
    }
    for (const auto& [key, group] : alike) {
      const auto [index, others] = group;
      if (others > 0) failure_.stacks[index].title += fmt::format(", like {} more", others);
    }
    if (!places.empty()) failure_.message += " (" + results::join(places, ", ") + ")";
  }

  void add_object() {
    const TracedStep& access = fault_.evidence.back().at;
    const Object& object = access.object;
    const std::string owner = thread_name(object.allocation.thread);
    if (object.kind == Object::Kind::stack) return note("the memory is a local variable of " + owner);
    if (object.kind == Object::Kind::other) {
      const std::string global = symbols_.global_at(address_of(access));
      return global.empty() ? void() : note("the memory is " + global + ", a global");
    }
    // A free touches the whole block, so only its own offset is known.
    const std::string part =
        access.step.action == Action::deallocate ? "in" : fmt::format("at offset {} of", object.offset);
    Frames stack = symbols_.stack(trace_.stack_at(object.allocation));
    if (makes_object_under_test(stack)) return note(fmt::format("the memory is {} the object under test", part));
    const std::string place = symbols::place_of(symbols::own_frame(stack));
    note(fmt::format("the memory is {} a block of {}, allocated {}", part, bytes_text(object.size),
                     place.empty() ? "while the code was loaded" : "at " + place));
    if (!place.empty()) failure_.stacks.push_back({owner + " allocates it", std::move(stack)});
  }

  void note_relaxed_access_before_delete() {
    const Evidence& first = fault_.evidence.front();
    if (first.role != "writes atomically" || first.at.step.order != std::memory_order_relaxed) return;
    if (fault_.evidence.back().at.step.action != Action::deallocate) return;
    note(
        "this is a relaxed store against a later delete: reading the stored value does not order the two. Common "
        "processors do no harm here, but C++ needs release on the store and acquire before the delete");
  }

  // Only if the count is above 0 is a thread that sleeps there the library's fault.
  bool note_semaphore_bug() {
    for (const Evidence& evidence : fault_.evidence) {
      const auto is_semaphore = [](const results::Frame& frame) { return frame.file.ends_with("/semaphore_base.h"); };
      if (evidence.at.step.action != Action::wait || std::ranges::none_of(symbols_.stack(evidence.stack), is_semaphore))
        continue;
      const auto last_write = std::find_if(trace_.steps.rbegin(), trace_.steps.rend(), [&](const TracedStep& traced) {
        const Action action = traced.step.action;
        return traced.step.address == evidence.at.step.address && (action == Action::store || action == Action::update);
      });
      if (last_write == trace_.steps.rend() || last_write->step.value == 0) continue;
      note(
          fmt::format("the fault lies in libstdc++: {} sleeps in its counting_semaphore although the count is {} (GCC "
                      "bug 104928). A sem_t, or a mutex with a condition variable, avoids it",
                      thread_name(evidence.at.site.thread), last_write->step.value));
      return true;
    }
    return false;
  }

  void note_library() {
    if (libraries_.size() != 1 || libraries_.begin()->empty()) return;
    note(fmt::format(
        "this happens inside the library {}; if it allows these calls at the same time, the fault lies there{}",
        *libraries_.begin(), fault_.kind == "data-race" ? ". --ignore-race passes over a race by design" : ""));
  }

  void note(std::string text) { failure_.notes.push_back(std::move(text)); }

  static constexpr std::size_t most_places = 5;

  const Fault& fault_;
  const Trace& trace_;
  symbols::Symbols& symbols_;
  results::Failure failure_{.kind = fault_.kind, .message = fault_.message, .signal = std::max(fault_.signal, 0)};
  std::set<std::string> libraries_;
};

}  // namespace

bool makes_object_under_test(const Frames& stack) {
  if (stack.empty()) return false;
  if (stack[0].function.ends_with("make_object_under_test") || stack[0].file.ends_with("/engine/detail/loops.hpp"))
    return true;
  return stack.size() > 1 && stack[0].file.ends_with("/describe/detail/holder.hpp") &&
         stack[1].file.ends_with("/describe/detail/description.hpp");
}

std::string ObjectNames::operator()(const TracedStep& traced) {
  const Object& object = traced.object;
  if (std::string global = symbols_.global_at(address_of(traced)); !global.empty()) return global;
  std::string origin;
  if (object.kind == Object::Kind::stack) origin = thread_name(object.allocation.thread);
  if (object.kind == Object::Kind::heap) {
    const Frames stack = symbols_.stack(trace_.stack_at(object.allocation));
    if (makes_object_under_test(stack)) return fmt::format("this+{}", object.offset);
    origin = symbols::place_of(symbols::own_frame(stack));
  }
  auto& numbers = numbers_[origin];
  const std::size_t number = numbers.try_emplace(address_of(traced) - object.offset, numbers.size() + 1).first->second;
  constexpr std::array<std::string_view, 3> kinds{"object", "block", "local"};
  return fmt::format("{}{}{}{}", kinds.at(static_cast<std::size_t>(object.kind)),
                     number > 1 || origin.empty() ? fmt::format("#{}", number) : "",
                     origin.empty() ? "" : "(" + origin + ")",
                     object.offset == 0 ? "" : fmt::format("+{}", object.offset));
}

results::Failure explain(const Fault& fault, const Trace& trace, symbols::Symbols& symbols) {
  return Explainer(fault, trace, symbols).run();
}

void require_supported(const Outcome& outcome, symbols::Symbols& symbols) {
  if (outcome.ending != Ending::unsupported) return;
  constexpr std::size_t most_callers = 5;
  std::vector<std::string> callers;
  for (const Evidence& evidence : outcome.fault.evidence) {
    for (const results::Frame& frame : symbols.stack(evidence.stack)) {
      if (frame.plumbing || callers.size() == most_callers) continue;
      callers.push_back(frame.line == 0 ? frame.function
                                        : fmt::format("{} ({})", frame.function, symbols::place_of(frame)));
    }
  }
  throw engine::Unsupported(outcome.fault.message +
                            (callers.empty() ? "" : ". That is in " + results::join(callers, ", called by ")));
}

}  // namespace stressprim::explore
