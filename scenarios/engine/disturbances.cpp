#include <algorithm>
#include <limits>

#include <stressprim/scenarios/engine/disturbances.hpp>

namespace stressprim::engine {

void Disturbances::add(Span span) {
  const std::lock_guard lock(mutex_);
  spans_.add(span);
  length_.store(spans_.length(), std::memory_order_relaxed);
}

Nanoseconds Disturbances::overlap(Span span) const {
  if (length() == 0) return 0;
  const std::lock_guard lock(mutex_);
  return spans_.overlap(span);
}

void Disturbances::report(std::size_t worker, Nanoseconds time) {
  reports_[worker].until.store(time, std::memory_order_release);  // pairs with the acquire below
}

Nanoseconds Disturbances::known_until() const {
  Nanoseconds time = std::numeric_limits<Nanoseconds>::max();
  for (const Report& report : reports_) time = std::min(time, report.until.load(std::memory_order_acquire));
  return time;
}

}  // namespace stressprim::engine
