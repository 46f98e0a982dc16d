#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <stressprim/results/comparison/comparison.hpp>
#include <stressprim/results/comparison/exact.hpp>
#include <stressprim/results/comparison/verdict.hpp>
#include <stressprim/results/report/disturbance.hpp>

namespace stressprim::results {
namespace {

struct Match {
  const Case* base = nullptr;
  const Case* head = nullptr;
};

std::vector<Match> match_by_id(const Report& base, const Report& head) {
  std::vector<Match> matches;
  std::map<std::string_view, std::size_t> places;
  for (const Case& one : head.cases) {
    places.emplace(one.id, matches.size());
    matches.push_back({.head = &one});
  }
  for (const Case& one : base.cases) {
    const auto place = places.find(one.id);
    (place == places.end() ? matches.emplace_back() : matches[place->second]).base = &one;
  }
  return matches;
}

std::vector<double> logarithms(const Metric& metric, const Case& measured) {
  std::vector<double> values = metric.values(measured.repetitions);
  std::transform(values.begin(), values.end(), values.begin(), log_of);
  return values;
}

MetricVerdict compare_metric(const Metric& metric, const Case& base, const Case& head, std::size_t comparisons) {
  MetricVerdict finding = estimate_change(metric, metric.value(base), metric.value(head));
  if (!finding.change) return finding;
  const std::vector<double> before = logarithms(metric, base);
  const std::vector<double> after = logarithms(metric, head);
  finding.samples = std::min(before.size(), after.size());
  if (finding.samples != 0 && judge(finding, metric, Shift::unpaired(before, after), error_rate, comparisons)) {
    return finding;
  }
  const std::size_t needed = fewest_per_side(error_rate / static_cast<double>(comparisons));
  finding.reason = finding.samples == 0
                       ? fmt::format("a verdict needs {} repetitions on each side, not aggregates alone", needed)
                       : fmt::format("a verdict needs {} repetitions on each side, not {} and {}", needed,
                                     before.size(), after.size());
  return finding;
}

Case compare_case(const Case& base, const Case& head, const Causes& unreliable, const std::vector<Metric>& metrics,
                  std::size_t comparisons) {
  std::vector<MetricVerdict> findings;
  for (const Metric& metric : metrics) {
    MetricVerdict& finding = findings.emplace_back(compare_metric(metric, base, head, comparisons));
    if (const std::string cause = metric.unreliable_cause(unreliable); !cause.empty() && finding.change)
      withhold_verdict(finding, cause);
  }
  Case compared = without_samples(head);
  compared.unreliable = unreliable;
  for (const std::string& warning : base.warnings) {
    if (std::find(head.warnings.begin(), head.warnings.end(), warning) != head.warnings.end()) continue;
    compared.warnings.push_back("old report: " + warning);
  }
  if (base.seed != head.seed) {
    compared.warnings.push_back(fmt::format("the seed changed from {} to {}", base.seed, head.seed));
  }
  set_verdict(compared, std::move(findings));
  return compared;
}

const Context& context_of(const Report& report, const Case* one) {
  const bool merged = one != nullptr && one->source && *one->source < report.sources.size();
  return merged ? report.sources[*one->source].context : report.context;
}

// Adds the figures that this side makes unreliable in the comparison.
void add_unreliable(Causes& unreliable, const Report& report, const Case& one, std::string_view side) {
  Causes own = one.unreliable;
  if (!one.repetitions.empty() && !one.repetitions.front().dropped_seconds) {
    std::vector<Repetition> repetitions = one.repetitions;
    for (Repetition& repetition : repetitions) infer_disturbance(repetition, one, context_of(report, &one));
    own.merge(unreliable_figures(repetitions));
  }
  own.erase(std::string(ratio_figure));
  for (const auto& [figure, cause] : own) set_cause(unreliable, figure, fmt::format("{} in the {} run", cause, side));
}

// A shard lacks most cases of any other report, which would pass as new.
bool base_covers_head(const Report& base, const Report& head) {
  return !base.shard || base.shard->count == 1 ||
         (head.shard && head.shard->index == base.shard->index && head.shard->count == base.shard->count);
}

std::vector<std::string> comparison_warnings(const Report& base, const Report& head,
                                             const std::vector<Match>& matches) {
  const bool is_timed = head.command != "contention";
  std::vector<std::string> warnings;
  if (is_timed) {
    warnings.emplace_back(
        "the runs are not paired, so a change in the machine between them looks like a change in the code; "
        "`stressprim gate` pairs them");
  }
  std::set<std::string> differences;
  for (const Match& match : matches) {
    if (match.base == nullptr || match.head == nullptr) continue;
    for (std::string& warning : context_differences(context_of(base, match.base), context_of(head, match.head))) {
      if (is_timed || warning.starts_with("the compiler")) differences.insert(std::move(warning));
    }
  }
  warnings.insert(warnings.end(), differences.begin(), differences.end());
  if (!base_covers_head(base, head)) {
    warnings.push_back(fmt::format("the old report is only shard {}/{}; merge its shards first", base.shard->index,
                                   base.shard->count));
  }
  if (is_timed && !head.cases.empty() && base.context == head.context && base.cases == head.cases) {
    warnings.emplace_back("both sides hold the same measurements, so no change could show");
  }
  for (const auto& [side, report] : {std::pair{"old", &base}, std::pair{"new", &head}}) {
    if (!report->complete) warnings.push_back(fmt::format("the {} report is incomplete", side));
    if (report->cases.empty()) warnings.push_back(fmt::format("the {} report has no cases", side));
    for (const std::string& warning : report->warnings) warnings.push_back(fmt::format("{} report: {}", side, warning));
  }
  return warnings;
}

}  // namespace

std::vector<std::string> context_differences(const Context& base, const Context& head) {
  std::vector<std::string> warnings;
  const auto check = [&](std::string_view what, const auto& before, const auto& after) {
    if (before != after) warnings.push_back(fmt::format("the {} changed from '{}' to '{}'", what, before, after));
  };
  check("machine", base.host, head.host);
  check("machine's CPU", base.cpu, head.cpu);
  check("number of usable CPUs", base.usable_cpus, head.usable_cpus);
  check("kernel", base.kernel, head.kernel);
  check("compiler", base.compiler, head.compiler);
  check("compiler flags", base.flags, head.flags);
  return warnings;
}

Report compare(const Report& base, const Report& head, const std::vector<Metric>& metrics) {
  const std::vector<Match> matches = match_by_id(base, head);
  std::size_t comparisons = 0;
  for (const Match& match : matches) {
    if (!compare_unmeasured(match.base, match.head)) comparisons += metrics.size();
  }
  // Cases that an interrupted base never reached would otherwise pass as new.
  Report report{.command = "compare",
                .complete = base.complete && head.complete && base_covers_head(base, head),
                .context = head.context,
                .base_context = base.context,
                .shard = head.shard,
                .warnings = comparison_warnings(base, head, matches)};
  for (const Match& match : matches) {
    std::optional<Case> compared = compare_unmeasured(match.base, match.head);
    if (!compared && (head.command == "contention" || (match.head->is_simulated() && !match.head->throughput))) {
      compared = compare_exactly(*match.base, *match.head, metrics);
    } else if (!compared) {
      Causes unreliable;
      add_unreliable(unreliable, head, *match.head, "new");
      add_unreliable(unreliable, base, *match.base, "old");
      compared = compare_case(*match.base, *match.head, unreliable, metrics, comparisons);
    }
    report.cases.push_back(std::move(*compared));
  }
  return report;
}

}  // namespace stressprim::results
