#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <stressprim/cli/comparing.hpp>
#include <stressprim/cli/output.hpp>
#include <stressprim/cli/terminal.hpp>
#include <stressprim/results/describe.hpp>
#include <stressprim/results/disturbance.hpp>
#include <stressprim/results/unchecked.hpp>

namespace stressprim::cli {
namespace {

Tone tone_of_comparison(const results::Case& compared) {
  const results::Exit code = exit_code(compared);
  if (code == results::Exit::inconclusive) return Tone::warning;
  if (code != results::Exit::passed) return Tone::bad;
  return compared.verdict == results::Verdict::improved ? Tone::good : Tone::plain;
}

void add_comparison_rows(Table& table, const results::Case& compared) {
  const Tone tone = tone_of_comparison(compared);
  if (compared.findings.empty()) {
    table.add_spanning({compared.id, std::string(outcome(compared)), explanation(compared)}, tone);
  }
  for (const results::Finding& finding : compared.findings) {
    table.add({&finding == &compared.findings.front() ? compared.id : "", std::string(name(finding.verdict)),
               describe_metric(finding), describe_value(finding, finding.base), describe_value(finding, finding.head),
               finding.change ? describe(*finding.change) : ""},
              finding.verdict == compared.verdict ? tone : Tone::plain);
    if (!finding.reason.empty()) table.add_spanning({"", finding.reason});
  }
  // A finding's reason has the cause already.
  if (compared.findings.empty()) {
    for (const std::string& doubt : describe_unreliable(compared)) table.add_spanning({"", doubt}, Tone::warning);
  }
  for (const std::string& warning : compared.warnings) table.add_spanning({"", "warning: " + warning}, Tone::warning);
}

}  // namespace

void add_metric_options(CLI::App& app, SelectionText& text) {
  const auto take_threshold = [&text](const std::string& threshold) {
    text.gate[std::string(results::throughput_metric)] = threshold;
  };
  const auto take_metrics = [&text](const std::vector<std::string>& metrics) {
    for (const std::string& metric : metrics) {
      const std::size_t equals = metric.rfind('=');
      if (equals == std::string::npos) {
        throw engine::BadInput(
            fmt::format("--metric: '{}' is not NAME=THRESHOLD, such as latency.hit.p99=20%", metric));
      }
      text.gate[metric.substr(0, equals)] = metric.substr(equals + 1);
    }
  };
  app.add_option_function<std::string>("--threshold", take_threshold, "How much longer an operation may take [5%]")
      ->type_name("PERCENT");
  app.add_option_function<std::vector<std::string>>("--metric", take_metrics,
                                                    "Also judge latency.KIND.p99=20%, or counters.NAME=-1% (a fall)")
      ->allow_extra_args(false)
      ->type_name("NAME=PERCENT");
}

void add_allow_inconclusive_flag(CLI::App& app, bool& allow) {
  app.add_flag("--allow-inconclusive", allow, "Exit 0, not 4, if the worst result is inconclusive");
}

std::vector<results::Metric> metrics_of(const SelectionText& text) {
  std::vector<results::Metric> metrics(1);
  try {
    if (!text.threshold.empty()) set_metric(metrics, results::parse_metric(results::throughput_metric, text.threshold));
    for (const auto& [name, threshold] : text.gate) set_metric(metrics, results::parse_metric(name, threshold));
  } catch (const results::InputError& error) {
    throw engine::BadInput(error.what());  // which `explained` gives a place
  }
  return metrics;
}

int checked_exit_code(const results::Report& report, bool allow_inconclusive) {
  const results::Exit code = exit_code(report, allow_inconclusive);
  if (const std::string why = why_unchecked(report); !why.empty()) {
    if (code == results::Exit::passed) throw engine::BadInput(why);
    print_warning(why);
  }
  return static_cast<int>(code);
}

std::string comparison_table(const results::Report& report, std::FILE* screen) {
  Table table("", "<<<>><");
  table.add({"case", "verdict", "metric", "old", "new", "change (95% interval)"}, Tone::heading);
  for (const results::Case* compared : worst_first(report)) add_comparison_rows(table, *compared);
  return table.text(screen) + "\n" + tally(report) + "\n";
}

}  // namespace stressprim::cli
