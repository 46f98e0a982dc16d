// The explorer, as `explore` and `replay` drive it for one case.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/runner/explore/race_rules.hpp>
#include <stressprim/scenarios/runner/explore/target.hpp>
#include <stressprim/scenarios/runner/session.hpp>
#include <stressprim/scenarios/runner/side_by_side.hpp>

namespace stressprim::runner {

inline constexpr engine::Nanoseconds default_exploration_time = 5'000'000'000;
// In a program that is generated for a plugin.
inline constexpr std::size_t most_generated_threads = 4;

// Whichever limit is reached first ends a search.
struct Search {
  std::optional<engine::Nanoseconds> duration;
  std::optional<std::uint64_t> schedules;
  bool keep_going = false;
  std::optional<std::string> only_program;  // of a plugin
  bool exhaustive = false;
  bool warm = false;
  std::optional<std::uint64_t> calls;
  results::Part shard;
  std::size_t processes = 1;
  Progress progress = [](double, double) {};
};

// Programs may share files, and these are the results that a clash over them gives.
bool may_come_from_another_process(const results::Case& explored);

// Adds the case to the report, where a failure gets the command that replays it and a pass what it does not cover.
void add_explored(Session& session, results::Case explored);

// Each has its own child processes, so several may run on different threads.
class Exploration {
 public:
  // `subject` takes the results.
  Exploration(Target target, std::vector<RaceRule> rules, results::Case& subject, engine::Nanoseconds timeout)
      : target_(std::move(target)), rules_(std::move(rules)), subject_(subject), timeout_(timeout) {}

  // The first failure has been confirmed in a fresh process.
  void explore(const Search& search);

  // Follows the schedule of each failure. Where nothing fails then, it explores that program afresh.
  void replay(const std::vector<const results::Failure*>& recorded);

  // Replaces this process with an explorer that replays the failure, so that a debugger is in the right one.
  [[noreturn]] void become_replay(const results::Failure& recorded) const;

 private:
  struct Repeat {
    bool applies;  // every step was as recorded
    std::optional<results::Failure> failure;
  };

  void attempt(const std::function<void()>& work);
  [[nodiscard]] Repeat repeat(const results::Failure& recorded) const;
  [[nodiscard]] Json replay_arguments(const results::Failure& recorded) const;
  [[nodiscard]] results::Case ask(const Search& search) const;
  void search_and_confirm(const Search& search);
  [[nodiscard]] bool recurs_alone(const results::Case& found) const;
  void confirm(results::Case& found) const;
  void add_failure(results::Failure failure);
  void warn(const std::string& warning);

  Target target_;
  std::vector<RaceRule> rules_;
  results::Case& subject_;
  engine::Nanoseconds timeout_;
};

}  // namespace stressprim::runner
