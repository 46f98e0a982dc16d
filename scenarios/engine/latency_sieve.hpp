// Sorts one worker's latencies into those of undisturbed time and the rest. Another worker reports a loss only when it
// runs again, so the latencies of each piece of time are held until all workers have reported on it.
#pragma once

#include <deque>
#include <vector>

#include <stressprim/results/statistics/histogram.hpp>
#include <stressprim/scenarios/engine/disturbances.hpp>

namespace stressprim::engine {

using Latencies = std::vector<results::Histogram>;  // by kind

// `sum` grows to as many kinds as `more` has.
void merge_latencies(Latencies& sum, const Latencies& more);

class LatencySieve {
 public:
  // Takes what was recorded in `span`, and leaves `recorded` empty.
  void hold(Span span, Latencies& recorded);

  // Sorts what all workers have reported on.
  void settle(const Disturbances& disturbances);

  [[nodiscard]] const Latencies& undisturbed() const { return undisturbed_; }
  [[nodiscard]] const Latencies& disturbed() const { return disturbed_; }
  // Of long pieces that were disturbed only in part.
  [[nodiscard]] const Latencies& grazed() const { return grazed_; }

 private:
  struct Held {
    Span span;
    Latencies latencies;
  };

  std::deque<Held> held_;
  std::vector<Latencies> spares_;  // reused, since allocating would show in other workers' latencies
  Latencies undisturbed_;
  Latencies disturbed_;
  Latencies grazed_;
};

}  // namespace stressprim::engine
