#include <stressprim/cli/text/results.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/cli/text/wrap.hpp>
#include <stressprim/results/comparison/describe.hpp>
#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/results/report/hot_lines.hpp>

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
  table.add_spanning({compared.id});
  if (compared.findings.empty()) {
    table.add_spanning({"", std::string(outcome(compared)), explanation(compared)}, tone);
  }
  for (const results::MetricVerdict& finding : compared.findings) {
    table.add({"", std::string(name(finding.verdict)), describe_metric(finding), describe_value(finding, finding.base),
               describe_value(finding, finding.head), finding.change ? describe(*finding.change) : ""},
              finding.verdict == compared.verdict ? tone : Tone::plain);
    if (!finding.reason.empty()) table.add_spanning({"", finding.reason});
  }
  if (compared.verdict == results::Verdict::regressed && !compared.hot_lines.empty()) {
    table.add_spanning({"", "now " + describe(compared.hot_lines.front())});
    if (!compared.hot_lines.front().remedy.empty())
      table.add_spanning({"", "remedy: " + compared.hot_lines.front().remedy});
  }
  // A finding's reason has the cause already.
  if (compared.findings.empty()) {
    for (const std::string& cause : describe_unreliable(compared)) table.add_spanning({"", cause}, Tone::warning);
  }
  for (const std::string& warning : compared.warnings) table.add_spanning({"", "warning: " + warning}, Tone::warning);
}

}  // namespace

std::string comparison_table(const results::Report& report, std::FILE* screen) {
  Table table("", "<<<>><");
  table.add({"", "verdict", "metric", "old", "new", "change (95% interval)"}, Tone::heading);
  for (const results::Case* compared : worst_first(report)) add_comparison_rows(table, *compared);
  return table.text(screen) + "\n" + paragraph(tally(report), 0, 2);
}

}  // namespace stressprim::cli
