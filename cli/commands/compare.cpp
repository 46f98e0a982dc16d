// `stressprim compare`: the verdicts of `gate`, for two saved reports.
#include <future>

#include <fmt/format.h>

#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/results/comparison/comparison.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/scenarios/runner/output.hpp>

namespace stressprim::cli {
namespace {

results::Report load_measurements(const std::string& path) {
  results::Report report = results::load_report(path);
  if (report.command != "run" && report.command != "gate" && report.command != "gbench" &&
      report.command != "contention") {
    throw engine::BadInput(fmt::format(
        "{} is from `{}`, which measures no speed; compare reports of `run`, `contention` or Google Benchmark", path,
        report.command));
  }
  return report;
}

}  // namespace

int compare_command(Parser& parser) {
  std::string old_file;
  std::string new_file;
  runner::SelectionText text;
  std::string output;
  bool allow_inconclusive = false;
  parser.add("OLD", "", old_file, "A report of `run` or `contention`, or Google Benchmark's JSON").required();
  parser.add("NEW", "", new_file, "Likewise").required();
  add_metric_options(parser, text);
  add_allow_inconclusive_flag(parser, allow_inconclusive);
  parser.add("-o,--output", "FILE", output, "Save the comparison; - is standard output");
  parser.parse(R"(Saved runs are not paired, so a change in the machine looks like a change in
the code. Where both builds are at hand, use `stressprim gate`. The figures of
`contention` have no noise, and are compared exactly.

Examples:
  stressprim compare old.json new.json
  stressprim compare old.json new.json --threshold 10%
  stressprim compare old.json new.json --metric latency.hit.p99=25%
  stressprim compare old.json new.json -o - | stressprim export - --format csv)");

  const std::vector<results::Metric> metrics = runner::metrics_of(text);
  if (old_file == "-" && new_file == "-") throw engine::BadInput("only one report can be standard input");
  auto loading_head = std::async(std::launch::async, load_measurements, new_file);
  const results::Report base = load_measurements(old_file);
  const results::Report head = loading_head.get();
  if ((base.command == "contention") != (head.command == "contention") && base.command != "gate" &&
      head.command != "gate") {
    throw engine::BadInput("only one of the reports is from `contention`, so they have no figure in common");
  }
  if (!output.empty()) runner::check_output(output, {old_file, new_file});

  const results::Report report = compare(base, head, metrics);
  for (const std::string& warning : report.warnings) print_warning(warning);
  if (!output.empty()) results::write_file(output, format_report(report));
  std::FILE* screen = screen_for(output);
  print_text(screen, comparison_table(report, screen));
  return checked_exit_code(report, allow_inconclusive);
}

}  // namespace stressprim::cli
