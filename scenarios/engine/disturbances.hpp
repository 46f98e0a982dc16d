// Sets of time spans, and the one in which the workers of a pass share the time that they lost.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

struct Span {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;  // the first moment after it

  [[nodiscard]] Nanoseconds length() const { return std::max<Nanoseconds>(end - begin, 0); }
  [[nodiscard]] Span within(Span other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
};

// A set of moments, kept as disjoint spans.
class Spans {
 public:
  // Quick for a span near the end; for many in any order, use `add_all`.
  void add(Span span);
  void add_all(std::vector<Span> spans);
  [[nodiscard]] Spans without(const Spans& other) const;

  // How much of `span` is in the set.
  [[nodiscard]] Nanoseconds overlap(Span span) const;
  [[nodiscard]] Nanoseconds length() const { return length_; }

 private:
  [[nodiscard]] std::vector<Span>::const_iterator first_ending_after(Nanoseconds time) const;

  std::vector<Span> spans_;  // in order, and disjoint
  Nanoseconds length_ = 0;
};

// How often a worker checks for lost time. It is less than a scheduler's time slice, and long enough that a system
// call for each segment of a pass costs under 0.1%. It is not a round number, so that it does not stay in step with the
// timetable of a rate.
inline constexpr Nanoseconds segment_length = 2'017'000;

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
