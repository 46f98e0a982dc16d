// Chooses what an object has been through before a program's threads start. Faults live where a table grows or a count
// wraps, so each kind of past is first run once at full length, to see at which calls the code does something new.
#pragma once

#include <deque>
#include <optional>

#include <stressprim/scenarios/explore/search.hpp>

namespace stressprim::explore {

class Pasts {
 public:
  explicit Pasts(Generator generator) : generator_(generator) {}

  [[nodiscard]] bool is_empty() const { return unwatched_.empty() && known_.empty(); }

  // A program to run with `wants_thresholds`, while there are any. Its outcome then goes to `learn`.
  std::optional<check::Program> next_to_watch();
  // Returns a warning if that run stopped early, unless by a failure that counts.
  std::string learn(const check::Program& program, const Outcome& outcome);

  // One that ends near a threshold.
  std::optional<check::Past> draw(engine::Random& random) const;
  // None like it, and as long, is drawn any more.
  void give_up(const check::Past& past);

 private:
  struct Known {
    check::Past past;
    std::vector<std::size_t> thresholds;
  };

  [[nodiscard]] check::Program generate(const check::Past& past) const;

  Generator generator_;
  std::deque<check::Past> unwatched_{{check::Past::fill}, {check::Past::churn}, {check::Past::burst}};
  check::Past watched_;
  std::vector<Known> known_;
};

}  // namespace stressprim::explore
