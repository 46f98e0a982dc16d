#include <algorithm>

#include <fmt/format.h>

#include <stressprim/scenarios/explore/pasts.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t longest = 520;
constexpr std::size_t most_variants = 32;
// Ordinary programs get this far.
constexpr std::size_t least_threshold = 4;
// A stamp of 8 bits wraps with no new code to show it. A change may add 2 to it, or take two calls.
constexpr std::array<std::size_t, 3> wraps{128, 256, 512};

// What an object may do that is given more than it was built for. One that has grown, or locks twice, has no such
// excuse.
bool may_be_full(const Outcome& outcome) {
  const Fault& fault = outcome.fault;
  if (fault.kind == "heap-overflow") return fault.evidence.front().at.step.address < outcome.heap_before_past;
  if (fault.kind == "deadlock") return fault.evidence.front().at.step.action != Action::await_lock;
  return fault.kind == "crash" || fault.kind == "exception" || fault.kind == "livelock" || fault.kind == "lost-wakeup";
}

}  // namespace

// The same calls come with it each time.
check::Program Pasts::generate(const check::Past& past) const {
  check::Program program;
  engine::Random random(1);
  generator_.contract->generate(
      program, {.threads = 2, .calls = 1, .small = true, .features = generator_.features, .past = past}, random);
  return program;
}

std::optional<check::Program> Pasts::next_to_watch() {
  for (; !unwatched_.empty(); unwatched_.pop_front()) {
    const auto [kind, length, variant] = unwatched_.front();
    watched_ = {kind, longest, variant};
    check::Program program = generate(watched_);
    if (program == generate({kind, 0, variant}) || (variant > 0 && program == generate({kind, longest, variant - 1})))
      continue;
    if (variant + 1 < most_variants) unwatched_.push_back({kind, 0, variant + 1});
    if (kind == check::Past::burst) {
      known_.push_back({watched_, {wraps.begin(), wraps.end()}});
      continue;
    }
    unwatched_.pop_front();
    return program;
  }
  return std::nullopt;
}

std::string Pasts::learn(const check::Program& program, const Outcome& outcome) {
  const std::size_t others = generate({watched_.kind, 0, watched_.variant}).before.size();
  const std::size_t calls = std::max(program.before.size(), others + 1) - others;
  // A step of the past may take several calls, and some contracts stop short.
  const auto length_at = [&](std::size_t call) { return call * std::min(longest, calls) / calls; };
  Known known{watched_};
  if (watched_.kind == check::Past::churn) known.thresholds.assign(wraps.begin(), wraps.end());
  for (const std::uint32_t call : outcome.thresholds) {
    if (call >= least_threshold && call + 1 < program.before.size()) known.thresholds.push_back(length_at(call));
  }
  const bool stopped_early = !outcome.thresholds.empty() && outcome.thresholds.back() + 1 < program.before.size();
  const bool is_full = outcome.ending == Ending::failed && stopped_early && !generator_.contract->is_unbounded() &&
                       outcome.thresholds.back() >= 4 * least_threshold && may_be_full(outcome);
  const std::size_t reached = outcome.thresholds.empty() ? 0 : length_at(outcome.thresholds.back());
  if (stopped_early) std::erase_if(known.thresholds, [&](std::size_t threshold) { return threshold > reached / 2; });
  if (!known.thresholds.empty()) known_.push_back(std::move(known));
  if (!stopped_early || (outcome.ending == Ending::failed && !is_full)) return {};
  const std::string call = fmt::format("on one thread, call {} of {} and its like", outcome.thresholds.back() + 1,
                                       generator_.contract->text(program.before[outcome.thresholds.back()]));
  if (!is_full) {
    return fmt::format("{} {}, so longer pasts were left out", call,
                       outcome.ending == Ending::unsupported ? "cannot be explored" : "reaches the limit on steps");
  }
  // A burst of as many would fill it too.
  std::erase_if(unwatched_, [](const check::Past& past) { return past.kind == check::Past::burst; });
  std::erase_if(known_, [](const Known& one) { return one.past.kind == check::Past::burst; });
  return fmt::format("{} ends in a {}; that was taken to be the object's limit", call, outcome.fault.kind);
}

std::optional<check::Past> Pasts::draw(engine::Random& random) const {
  constexpr std::array kinds{check::Past::fill,  check::Past::fill,  check::Past::fill, check::Past::fill,
                             check::Past::churn, check::Past::churn, check::Past::burst};
  const check::Past::Kind kind = kinds[random.below(kinds.size())];
  const Known* drawn = nullptr;
  for (std::uint64_t seen = 0; const Known& known : known_) {
    if (known.past.kind == kind && random.below(++seen) == 0) drawn = &known;
  }
  if (drawn == nullptr) return std::nullopt;
  // Of two, the shorter, which is the cheaper.
  const auto any = [&] { return drawn->thresholds[random.below(drawn->thresholds.size())]; };
  const std::size_t first = any();
  const std::size_t threshold = kind == check::Past::fill ? std::min(first, any()) : first;
  constexpr std::array<std::size_t, 8> shortfalls{0, 0, 1, 1, 1, 2, 2, 3};
  return check::Past{
      kind,
      threshold - std::min(threshold, shortfalls[random.below(kind == check::Past::burst ? 4 : shortfalls.size())]),
      drawn->past.variant};
}

void Pasts::give_up(const check::Past& past) {
  for (Known& known : known_) {
    if (known.past.kind != past.kind || known.past.variant != past.variant) continue;
    std::erase_if(known.thresholds, [&](std::size_t threshold) { return threshold >= past.length; });
  }
  std::erase_if(known_, [](const Known& known) { return known.thresholds.empty(); });
}

}  // namespace stressprim::explore
