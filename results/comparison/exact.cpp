#include <algorithm>
#include <cmath>

#include <stressprim/results/comparison/exact.hpp>
#include <stressprim/results/comparison/verdict.hpp>

namespace stressprim::results {
namespace {

// Any change to the code shifts the interleaving a little, which would be a large part of a figure near 0.
double least_difference(const Metric& metric, const Case& base) {
  constexpr double per_operation = 0.01;
  constexpr double per_access = 0.001;
  if (!is_simulated(metric)) return 0;
  return metric.name.ends_with("_per_op") ? per_operation : per_access * base.counter("accesses");
}

MetricVerdict judge_exactly(const Metric& metric, const Case& base, const Case& head) {
  MetricVerdict finding = estimate_change(metric, metric.value(base), metric.value(head));
  if (!finding.change) return finding;
  const double least = least_difference(metric, base);
  const double rise = *finding.head - *finding.base;
  if (least > 0) finding.change->estimate = rise / std::max(*finding.base, least);
  finding.samples = 1;
  finding.verdict = std::abs(rise) <= std::max(least, metric.threshold * *finding.base) ? Verdict::unchanged
                    : (rise < 0) == metric.fall_is_worse                                ? Verdict::regressed
                                                                                        : Verdict::improved;
  return finding;
}

}  // namespace

bool is_simulated(const Metric& metric) {
  return std::ranges::any_of(
      std::array{"line_transfers", "false_sharing_transfers", "spin_transfers"}, [&](std::string name) {
        return metric.name == "counters." + name || metric.name == "counters." + name + "_per_op";
      });
}

Case compare_exactly(const Case& base, const Case& head, const std::vector<Metric>& metrics) {
  Case compared = without_samples(head);
  compared.hot_lines = head.hot_lines;
  compared.hot_locks = head.hot_locks;
  compared.ceiling = head.ceiling;
  for (const Case* side : {&base, &head}) {
    if (side->status != Status::inconclusive || side->verdict) continue;
    compared.status = Status::inconclusive;
    compared.verdict = Verdict::inconclusive;
    compared.reason = (side == &base ? "the old side: " : "the new side: ") + side->reason;
    return compared;
  }
  const bool has_operations = base.counters.contains(transfers_per_op_counter);
  std::vector<Metric> judged;
  for (Metric metric : metrics) {
    if (metric.is_throughput())
      metric.name = std::string("counters.") + (has_operations ? transfers_per_op_counter : transfers_counter);
    set_metric(judged, metric);
  }
  std::vector<MetricVerdict> findings;
  for (const Metric& metric : judged) findings.push_back(judge_exactly(metric, base, head));
  set_verdict(compared, std::move(findings));
  return compared;
}

}  // namespace stressprim::results
