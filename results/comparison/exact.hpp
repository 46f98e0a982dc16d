// Verdicts on the figures of `contention`, which have no noise and so need no statistics.
#pragma once

#include <vector>

#include <stressprim/results/comparison/metric.hpp>
#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// Whether only a simulation has this figure.
[[nodiscard]] bool is_simulated(const Metric& metric);

// The comparison of two simulated cases. Their transfers take the place of throughput, with its threshold.
[[nodiscard]] Case compare_exactly(const Case& base, const Case& head, const std::vector<Metric>& metrics);

}  // namespace stressprim::results
