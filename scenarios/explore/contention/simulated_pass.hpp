// One pass of a workload on simulated cores. Its length is a number of steps, where that of a timed pass is a time.
#pragma once

#include <cstdint>
#include <functional>

#include <stressprim/scenarios/engine/detail/registry.hpp>
#include <stressprim/scenarios/explore/runtime/outcome.hpp>

namespace stressprim::explore {

struct SimulatedPass {
  const Outcome& outcome;
  std::uint64_t operations;
  engine::Counters counters;  // the workload's own
};

// Counts for `plan.steps`, after a quarter as many to warm up. A round that is still going after eight times as many
// is cut short. `watch` is called meanwhile, with whether there has been progress. Rethrows what the workload's
// constructor throws.
SimulatedPass simulate_pass(const engine::Binding& binding, engine::Setup setup, const SimulationPlan& plan,
                            const std::function<void(bool)>& watch);

}  // namespace stressprim::explore
