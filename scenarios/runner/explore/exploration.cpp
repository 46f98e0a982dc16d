#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include <stressprim/results/report/failures.hpp>
#include <stressprim/results/report/parts.hpp>
#include <stressprim/scenarios/explore/scope.hpp>
#include <stressprim/scenarios/runner/explore/exploration.hpp>
#include <stressprim/scenarios/runner/explore/split.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/shell.hpp>

namespace stressprim::runner {
namespace {

std::optional<std::string> generated_program(const results::Failure& failure) {
  const auto program = failure.replay.find("program");
  return program == failure.replay.end() ? std::nullopt : std::optional(program->second);
}

}  // namespace

bool may_come_from_another_process(const results::Case& explored) {
  const auto is_outward = [](const results::Failure* failure) {
    return failure->kind == "exit" || failure->kind == "crash" || failure->kind == "exception";
  };
  const bool ran_out = explored.counters.contains("executions") && explored.reason.starts_with("the search ran out");
  return (explored.status == results::Status::inconclusive && !ran_out) ||
         std::ranges::any_of(results::failures_of(explored), is_outward);
}

void add_explored(Session& session, results::Case explored) {
  const std::string report = session.output() == "-" ? "REPORT" : shell_quoted(session.output());
  for (results::Failure* failure : results::failures_of(explored)) {
    if (failure->schedule_hash.empty()) continue;
    failure->rerun = fmt::format("stressprim replay {} --case {}", report, shell_quoted(explored.id));
  }
  if (explored.status == results::Status::passed) {
    explored.unchecked.insert(explored.unchecked.end(), explore::not_modelled.begin(), explore::not_modelled.end());
  }
  session.add({std::move(explored)});
}

results::Case Exploration::ask(const Search& search) const {
  Json arguments = target_.request;
  arguments.set("seed", subject_.seed).set("threads", target_.is_program ? most_generated_threads : subject_.threads);
  arguments.set("exhaustive", search.exhaustive)
      .set("calls", search.calls)
      .set("warm", search.warm)
      .set("program", search.only_program);
  arguments.set("keep_going", search.keep_going).set("race_rules", rules_json(rules_));
  return ask_explorers(search, arguments, timeout_);
}

// Code that the explorer cannot handle has not been checked, which is not the same as needing no check.
void Exploration::attempt(const std::function<void()>& work) {
  try {
    if (!target_.obstacle.empty()) throw Refusal(Refusal::Cause::skipped, "", target_.obstacle);
    work();
  } catch (const Refusal& refusal) {
    if (refusal.cause == Refusal::Cause::bad_input) throw engine::BadInput(subject_.id + ": " + refusal.what());
    if (subject_.failure) {
      warn(fmt::format("not every failure was repeated: {}", refusal.what()));
    } else {
      record_refusal(subject_, refusal);
    }
    if (subject_.status == results::Status::skipped) {
      subject_.status = results::Status::inconclusive;
      if (!target_.is_program) subject_.reason += ". As it stands, only `stressprim stress` can check it";
    }
  }
  for (results::Failure* failure : results::failures_of(subject_)) {
    if (!failure->replay.contains("schedule")) continue;
    for (const auto& [key, value] : target_.replay) failure->replay[key] = value;
    record_rules(rules_, failure->replay);
  }
}

void Exploration::explore(const Search& search) {
  attempt([&] { search_and_confirm(search); });
}

void Exploration::replay(const std::vector<const results::Failure*>& recorded) {
  constexpr std::uint64_t fresh_schedules = 50'000;  // one small program has few schedules
  attempt([&] {
    std::vector<std::optional<std::string>> afresh;  // a test has no generated program, so it is listed once
    for (const results::Failure* failure : recorded) {
      Repeat repeated = repeat(*failure);
      const std::string which = recorded.size() > 1 ? " " + failure->schedule_hash : "";
      if (repeated.failure) {
        if (!repeated.applies) warn("the code now takes other steps, and still fails");
        add_failure(std::move(*repeated.failure));
        continue;
      }
      warn(fmt::format("the schedule{} {}, so {} was explored afresh", which,
                       repeated.applies ? "no longer fails" : "no longer applies to this code",
                       target_.is_program ? "the test" : "its program"));
      const std::optional<std::string> program = generated_program(*failure);
      if (std::ranges::count(afresh, program) == 0) afresh.push_back(program);
    }
    for (const auto& program : afresh) {
      search_and_confirm({default_exploration_time, fresh_schedules, recorded.size() > 1, program});
    }
  });
}

// The case keeps the worst status of its searches, and the counters of the last.
void Exploration::search_and_confirm(const Search& search) {
  results::Case found = ask(search);
  // Several copies of a program may clash over a file.
  if (target_.is_program && search.processes > 1 && may_come_from_another_process(found) && !recurs_alone(found)) {
    Search alone = search;
    alone.processes = 1;
    found = ask(alone);
  }
  if (target_.is_program) {
    subject_.threads = found.threads;
  } else {
    confirm(found);
  }
  if (subject_.status == results::Status::passed) {
    subject_.status = found.status;
    subject_.reason = std::move(found.reason);
  }
  subject_.counters = std::move(found.counters);
  subject_.unchecked = std::move(found.unchecked);
  subject_.unreached = std::move(found.unreached);
  subject_.exhaustive = found.exhaustive && subject_.status == results::Status::passed;
  subject_.part = found.part;
  for (const std::string& warning : found.warnings) warn(warning);
  const std::size_t known = results::failures_of(subject_).size();
  for (results::Failure* failure : results::failures_of(found)) {
    const auto repeats = [&](const results::Failure* other) { return results::is_same_fault(*failure, *other); };
    const auto earlier = results::failures_of(subject_);
    if (std::none_of(earlier.begin(), earlier.begin() + static_cast<std::ptrdiff_t>(known), repeats)) {
      add_failure(std::move(*failure));
    }
  }
}

bool Exploration::recurs_alone(const results::Case& found) const {
  return found.failure && std::ranges::all_of(results::failures_of(found), [&](const results::Failure* failure) {
           if (!failure->replay.contains("schedule")) return false;
           const Repeat repeated = repeat(*failure);
           return repeated.applies && repeated.failure;
         });
}

// A first failure that does not recur gives way to the next.
void Exploration::confirm(results::Case& found) const {
  constexpr std::uint64_t second_schedules = 20'000;
  const std::string cause =
      "the code depends on something that the explorer does not control, such as rdtsc, a random "
      "device or the address of a static";
  while (found.failure) {
    const results::Failure& first = *found.failure;
    if (const Repeat repeated = repeat(first); repeated.applies && repeated.failure) return;
    if (auto second = ask({default_exploration_time, second_schedules, false, generated_program(first)}).failure) {
      found.failure = std::move(second);
      found.warnings.push_back("its program fails in a fresh process too, but under another schedule: " + cause);
      return;
    }
    std::string doubt = fmt::format("a {} ({}) did not recur in a fresh process: {}", first.kind, first.message, cause);
    if (found.further_failures.empty()) {
      found.status = results::Status::inconclusive;
      found.reason = std::move(doubt);
      found.failure.reset();
    } else {
      found.warnings.push_back(std::move(doubt));
      found.failure = std::move(found.further_failures.front());
      found.further_failures.erase(found.further_failures.begin());
    }
  }
}

void Exploration::add_failure(results::Failure failure) {
  if (subject_.failure) return subject_.further_failures.push_back(std::move(failure));
  if (subject_.status != results::Status::failed) subject_.reason.clear();
  fail(subject_, std::move(failure));
}

void Exploration::warn(const std::string& warning) {
  if (std::ranges::count(subject_.warnings, warning) == 0) subject_.warnings.push_back(warning);
}

Json Exploration::replay_arguments(const results::Failure& recorded) const {
  return Json(target_.request)
      .set("program", generated_program(recorded))
      .set("schedule", recorded.replay.at("schedule"))
      .set("race_rules", rules_json(rules_))
      .set("schedule_hash", recorded.schedule_hash);
}

Exploration::Repeat Exploration::repeat(const results::Failure& recorded) const {
  Child explorer(explorer_program());
  const Field answer = explorer.request("replay", replay_arguments(recorded), timeout_);
  return {.applies = answer.at("schedule_hash").text() == recorded.schedule_hash,
          .failure = answer.get<std::optional<results::Failure>>("failure", {})};
}

void Exploration::become_replay(const results::Failure& recorded) const {
  const std::string program = explorer_program();
  ::execl(program.c_str(), program.c_str(), "debug", replay_arguments(recorded).text().c_str(), nullptr);
  throw engine::HarnessError(fmt::format("{} could not be started: {}", program, std::strerror(errno)));
}

}  // namespace stressprim::runner
