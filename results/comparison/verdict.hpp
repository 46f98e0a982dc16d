// From measurements to verdicts: the rules that `compare` and `gate` share.
//
// A suite passes only if every case rules a slowdown out, so a real slowdown slips through no more often than its own
// interval misses, however many cases there are. But any one case can raise a false alarm, so to be called regressed
// (or improved) it must also clear the threshold with a wider interval, whose error is divided among all comparisons.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <stressprim/results/comparison/metric.hpp>
#include <stressprim/results/report/report.hpp>
#include <stressprim/results/statistics/rank_intervals.hpp>

namespace stressprim::results {

// Shifts are between logarithms, so that they are ratios. This one is finite at 0.
[[nodiscard]] double log_of(double value);

// A finding with the typical value of each side. If a side has none, it is final and has no `change`; otherwise it is
// inconclusive, with their ratio as its estimate, until `judge` is called.
[[nodiscard]] Finding begin_finding(const Metric& metric, std::optional<double> base, std::optional<double> head);

// Gives the finding its interval and verdict. False if more values are needed to give a verdict of any kind.
[[nodiscard]] bool judge(Finding& finding, const Metric& metric, const Shift& shift, double error,
                         std::size_t comparisons);

// Takes back whatever `judge` said, since a side's figures are unreliable.
void withhold_verdict(Finding& finding, const std::string& cause);

// Sets the case's verdict, status, reason and time change from its findings.
void conclude(Case& compared, std::vector<Finding> findings);

// The comparison of a case that one side lacks (null) or did not measure; nothing if both measured it.
[[nodiscard]] std::optional<Case> compare_unmeasured(const Case* base, const Case* head);

// The case without its repetitions and histograms, or anything that an earlier comparison added.
[[nodiscard]] Case outline(const Case& measured);

}  // namespace stressprim::results
