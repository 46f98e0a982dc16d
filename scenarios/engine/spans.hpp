// A set of moments, as stretches of time.
#pragma once

#include <vector>

#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

struct Span {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;  // the first moment after it

  [[nodiscard]] Nanoseconds length() const { return std::max<Nanoseconds>(end - begin, 0); }
  [[nodiscard]] Span within(Span other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
};

class Spans {
 public:
  void add(Span span);
  [[nodiscard]] Spans without(const Spans& other) const;

  // How much of `span` is in the set.
  [[nodiscard]] Nanoseconds overlap(Span span) const;
  [[nodiscard]] Nanoseconds length() const { return length_; }

 private:
  [[nodiscard]] std::vector<Span>::const_iterator first_ending_after(Nanoseconds time) const;

  std::vector<Span> spans_;  // in order, and disjoint
  Nanoseconds length_ = 0;
};

}  // namespace stressprim::engine
