#include <algorithm>
#include <limits>

#include <stressprim/scenarios/engine/disturbances.hpp>

namespace stressprim::engine {

std::vector<Span>::const_iterator Spans::first_ending_after(Nanoseconds time) const {
  return std::partition_point(spans_.begin(), spans_.end(), [&](Span span) { return span.end <= time; });
}

void Spans::add(Span span) {
  if (span.length() == 0) return;
  const auto first = first_ending_after(span.begin);
  auto last = first;
  for (; last != spans_.end() && last->begin < span.end; ++last) {
    span = {std::min(span.begin, last->begin), std::max(span.end, last->end)};
    length_ -= last->length();
  }
  spans_.insert(spans_.erase(first, last), span);
  length_ += span.length();
}

void Spans::add_all(std::vector<Span> spans) {
  spans.insert(spans.end(), spans_.begin(), spans_.end());
  std::sort(spans.begin(), spans.end(), [](Span one, Span other) { return one.begin < other.begin; });
  *this = {};
  for (const Span span : spans) add(span);
}

Spans Spans::without(const Spans& other) const {
  Spans rest;
  for (Span span : spans_) {
    for (auto hole = other.first_ending_after(span.begin); hole != other.spans_.end() && hole->begin < span.end;
         ++hole) {
      rest.add({span.begin, hole->begin});
      span.begin = hole->end;
    }
    rest.add(span);
  }
  return rest;
}

Nanoseconds Spans::overlap(Span span) const {
  Nanoseconds sum = 0;
  for (auto one = first_ending_after(span.begin); one != spans_.end() && one->begin < span.end; ++one) {
    sum += one->within(span).length();
  }
  return sum;
}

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
