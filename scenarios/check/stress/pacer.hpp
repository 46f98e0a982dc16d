// The delays that make the threads of a round meet, and then collide in ever new ways. No wait here is unbounded, so
// a starved thread holds nobody up.
#pragma once

#include <chrono>
#include <cstdint>

#include <stressprim/scenarios/check/stress/round.hpp>
#include <stressprim/scenarios/engine/detail/random.hpp>

namespace stressprim::check {

class Pacer {
 public:
  struct Style {
    bool crowded = false;  // the threads outnumber their CPUs
    bool jittery = false;  // they also pause now and then between calls, and as values are built and destroyed
  };

  // On the thread that will use it.
  void begin_batch(Style style, engine::Random random);

  // Waits a little for the round's other threads, and then for a random moment.
  void meet(Round& round);
  void pause(const Round& round);
  void jitter(const Round& round);
  // Lets another thread have this CPU.
  void give_way();

 private:
  using Clock = std::chrono::steady_clock;

  Style style_;
  engine::Random random_{0};
  Clock::time_point no_yield_before_;
};

}  // namespace stressprim::check
