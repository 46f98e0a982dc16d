#include <algorithm>

#include <stressprim/scenarios/engine/spans.hpp>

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

}  // namespace stressprim::engine
