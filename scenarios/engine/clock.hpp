// The time that measurements go by. Tests supply their own.
#pragma once

#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

class Clock {
 public:
  virtual ~Clock() = default;
  // Positive, the same on every thread, and ordered with the instructions around it.
  [[nodiscard]] virtual Nanoseconds now() const = 0;
  // Spins, since waking from sleep would be charged as latency, unless others need the CPU.
  virtual void wait_until(Nanoseconds time, bool share_cpu) const;
};

// The processor's time-stamp counter where it runs at a constant rate, and otherwise the steady clock.
const Clock& machine_clock();

struct ClockQuality {
  double overhead_ns;    // what an empty operation measures
  double resolution_ns;  // latencies below this say little
};

ClockQuality measure_quality(const Clock& clock);

}  // namespace stressprim::engine
