// Comparison of two saved reports, whose repetitions are not paired.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <stressprim/results/metric.hpp>
#include <stressprim/results/report.hpp>

namespace stressprim::results {

// What to judge in a case: at least one metric.
using MetricsOf = std::function<std::vector<Metric>(const Case&)>;

// The head's cases in order, then those that only the base has.
[[nodiscard]] Report compare(const Report& base, const Report& head, const MetricsOf& metrics_of);

// A warning for each difference of machine or build that could pass for a change in the code.
[[nodiscard]] std::vector<std::string> context_differences(const Context& base, const Context& head);

}  // namespace stressprim::results
