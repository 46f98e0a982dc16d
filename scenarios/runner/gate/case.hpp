// Gates one case: pairs of fresh processes take turns in short slices, until the verdict is clear or the time is spent.
#pragma once

#include <vector>

#include <stressprim/results/comparison/metric.hpp>
#include <stressprim/scenarios/runner/gate/side.hpp>
#include <stressprim/scenarios/runner/session.hpp>

namespace stressprim::runner {

struct GateRules {
  std::vector<results::Metric> metrics;
  std::size_t comparisons = 1;  // metrics of all cases, in all shards
  engine::Nanoseconds budget = 0;
  engine::Nanoseconds slice = 0;
};

// At least one side has a case of that id; each runs its own description of it, with this seed.
results::Case gate_case(const GateSide& base, const GateSide& head, const engine::CaseSpec& spec,
                        const GateRules& rules, Session& session);

}  // namespace stressprim::runner
