// What the workers of a pass tell each other about the time that they lost.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/scenarios/engine/spans.hpp>

namespace stressprim::engine {

// How often a worker looks at what it has lost. It is less than a scheduler's time slice, and long enough that a system
// call for each piece of a pass costs under 0.1%. It is no round number, so that it keeps step with no timetable.
inline constexpr Nanoseconds piece_length = 2'017'000;

// Any thread may call any method. An undisturbed pass never takes the lock.
class Disturbances {
 public:
  explicit Disturbances(std::size_t workers) : reports_(workers) {}

  void add(Span span);
  [[nodiscard]] Nanoseconds overlap(Span span) const;
  [[nodiscard]] Nanoseconds length() const { return length_.load(std::memory_order_relaxed); }

  // The worker has added all that it lost before `time`.
  void report(std::size_t worker, Nanoseconds time);
  // Nothing more will be added before this time.
  [[nodiscard]] Nanoseconds known_until() const;

 private:
  struct alignas(detail::cache_line) Report {
    std::atomic<Nanoseconds> until = 0;
  };

  mutable std::mutex mutex_;
  Spans spans_;
  std::atomic<Nanoseconds> length_ = 0;
  std::vector<Report> reports_;
};

}  // namespace stressprim::engine
