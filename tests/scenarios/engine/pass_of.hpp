// Runs a pass whose workload is a generic lambda that takes the probe.
#pragma once

#include <memory>

#include <stressprim/scenarios/engine/pass.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::engine {

inline constexpr Nanoseconds microsecond = 1'000;
inline constexpr Nanoseconds millisecond = 1'000'000;

template <class Work>
class WorkloadOf final : public Workload {
 public:
  explicit WorkloadOf(Work work) : work_(work) {}

  void work(Meter& meter, bool timed) override {
    Probe<true> with_clock(meter);
    Probe<false> without(meter);
    timed ? work_(with_clock) : work_(without);
  }
  void finish(Counters&) override {}

 private:
  Work work_;
};

template <class Work>
PassResult pass_of(const Clock& clock, PassOptions options, Work work) {
  options.kinds = 1;
  options.timed = options.timed || options.rate > 0;
  Workers workers(options.workers);
  const Binding binding{.make = [&](const Setup&) { return std::make_unique<WorkloadOf<Work>>(work); }};
  return run_pass(workers, clock, binding, {.threads = options.workers}, options, [](bool) {});
}

}  // namespace stressprim::engine
