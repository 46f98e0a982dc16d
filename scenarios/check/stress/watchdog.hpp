// Tells a hang from a slow or starved machine. Time alone never decides: nothing is a hang until every thread has had
// its chance to move, by sleeping of its own accord or by burning CPU time. One that waits for a CPU has had none.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <vector>

#include <sys/types.h>

namespace stressprim::check {

// A thread of this process.
struct ThreadHandle {
  static ThreadHandle of_this_thread();

  pid_t id = 0;
  clockid_t cpu_clock = 0;
};

struct ThreadSample {
  static ThreadSample of(const ThreadHandle& thread);

  bool asleep = false;
  std::chrono::nanoseconds cpu_time{};
};

// One stretch of time without progress.
class Stall {
 public:
  explicit Stall(std::chrono::nanoseconds patience) : patience_(patience) {}

  // A look at the same threads, `gap` after the last one.
  void observe(std::chrono::nanoseconds gap, std::span<const ThreadSample> threads);

  [[nodiscard]] bool is_hang() const;
  [[nodiscard]] bool is_asleep(std::size_t thread) const;

 private:
  struct Tally {
    std::chrono::nanoseconds first_cpu_time{};
    std::chrono::nanoseconds burnt{};
    std::chrono::nanoseconds asleep{};
  };

  std::chrono::nanoseconds patience_;
  std::chrono::nanoseconds length_{};
  std::vector<Tally> tallies_;
};

}  // namespace stressprim::check
