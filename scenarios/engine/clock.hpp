// The time that measurements go by. Tests supply their own.
#pragma once

#include <stressprim/scenarios/engine/detail/probe.hpp>
#include <stressprim/scenarios/engine/scheduling.hpp>

namespace stressprim::engine {

class Clock {
 public:
  virtual ~Clock() = default;
  // Positive, the same on every thread, and ordered with the instructions around it.
  [[nodiscard]] virtual Nanoseconds now() const = 0;
  // Spins, since waking from sleep would be charged as latency, unless others need the CPU.
  virtual void wait_until(Nanoseconds time, bool share_cpu) const;

  // Who has had the CPUs, as scheduling.hpp describes it. Unless these are overridden, every thread always runs.
  [[nodiscard]] virtual Nanoseconds thread_cpu_time() const { return now(); }
  [[nodiscard]] virtual ThreadUsage thread_usage() const { return {static_cast<double>(now()) * 1e-9}; }
  [[nodiscard]] virtual std::optional<Nanoseconds> thread_queued_time() const { return std::nullopt; }
  [[nodiscard]] virtual Nanoseconds helper_cpu_time(std::span<const pthread_t> /*workers*/) const { return 0; }
  [[nodiscard]] virtual StealTimes steal_times() const { return {}; }
};

// The processor's time-stamp counter where it runs at a constant rate, and otherwise the steady clock.
const Clock& machine_clock();

struct ClockQuality {
  double overhead_ns;    // what an empty operation measures
  double resolution_ns;  // latencies below this say little
};

ClockQuality measure_quality(const Clock& clock);

}  // namespace stressprim::engine
