// Decides which faults count: not a race that is to be ignored, a failure that has been reported, or an assertion that
// fails only on a very slow machine.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <stressprim/scenarios/explore/executor.hpp>

namespace stressprim::explore {

class Judge {
 public:
  Judge(Executor& executor, std::vector<RaceRule> rules, bool keep_going);

  // The outcome has failed only for a fault that counts, and its schedule then leads there without a judge. So many of
  // the first racing accesses are `forgiven` whatever they are.
  Outcome& perform(const check::Program& program, Plan plan, std::uint32_t forgiven = 0);

  // For all schedules from now on.
  void limit_steps(std::uint32_t most) { most_steps_ = most; }

  [[nodiscard]] bool ignores(const Fault& fault);
  // Neither this failure nor any of its kind at the same places counts any more.
  void note_reported(const Fault& fault);

  [[nodiscard]] Executor& executor() const { return executor_; }
  // Where races that did not count have been seen. They are the places at which a switch may do harm.
  [[nodiscard]] const std::vector<std::uint64_t>& racy_places() const { return racy_places_; }
  // Distinct by their places.
  [[nodiscard]] std::size_t ignored_races() const { return ignored_.size(); }

  struct SlowFailure {
    std::string message;
    VirtualTime delay;
  };
  // Of the assertions that failed after a thread had been held up for long, the one that needed the least.
  [[nodiscard]] const std::optional<SlowFailure>& slow_failure() const { return slow_failure_; }

 private:
  enum class Ruling { counts, excused, ignored };
  struct Finding {
    Ruling ruling;
    std::string identity;
  };

  const Finding& look_up(const Fault& fault);
  bool counts(const Fault& fault);
  bool is_due_to_library(const Outcome& outcome);
  bool is_due_to_delay(const Outcome& outcome);

  Executor& executor_;
  std::vector<RaceRule> rules_;
  bool passes_races_;
  std::uint32_t most_steps_ = UINT32_MAX;
  std::unordered_map<std::uint64_t, Finding> findings_;  // by a hash of the stacks
  std::set<std::string> reported_;
  std::set<std::string> ignored_;
  std::vector<std::uint64_t> racy_places_;
  std::optional<SlowFailure> slow_failure_;
};

}  // namespace stressprim::explore
