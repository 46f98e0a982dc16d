// `stressprim compare`: the verdicts of `gate`, for two saved reports.
#include <future>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/comparison_table.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/results/comparison/comparison.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/scenarios/runner/output.hpp>

namespace stressprim::cli {
namespace {

struct CompareOptions {
  std::string old_file;
  std::string new_file;
  runner::SelectionText text;
  std::string output;
  bool allow_inconclusive = false;
};

results::Report load_measurements(const std::string& path) {
  results::Report report = results::load_report(path);
  if (report.command != "run" && report.command != "gate" && report.command != "gbench") {
    throw engine::BadInput(
        fmt::format("{} is from `{}`, which measures no speed; compare reports of `run` or of Google Benchmark", path,
                    report.command));
  }
  return report;
}

int compare_files(const CompareOptions& options) {
  const std::vector<results::Metric> metrics = runner::metrics_of(options.text);
  if (options.old_file == "-" && options.new_file == "-")
    throw engine::BadInput("only one report can be standard input");
  auto loading_head = std::async(std::launch::async, load_measurements, options.new_file);
  const results::Report base = load_measurements(options.old_file);
  const results::Report head = loading_head.get();
  if (!options.output.empty()) runner::check_output(options.output, {options.old_file, options.new_file});

  const results::Report report = compare(base, head, metrics);
  for (const std::string& warning : report.warnings) print_warning(warning);
  if (!options.output.empty()) results::write_file(options.output, to_json(report));
  std::FILE* screen = screen_beside(options.output);
  print_text(screen, comparison_table(report, screen));
  return checked_exit_code(report, options.allow_inconclusive);
}

}  // namespace

Action compare_command(CLI::App& app) {
  const auto options = std::make_shared<CompareOptions>();
  app.add_option("OLD", options->old_file, "A report of `run`, or Google Benchmark's JSON")->required()->type_name("");
  app.add_option("NEW", options->new_file, "Likewise")->required()->type_name("");
  add_metric_options(app, options->text);
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.add_option("-o,--output", options->output, "Save the comparison; - is standard output")->type_name("FILE");
  app.footer(R"(Saved runs are not paired, so a change in the machine looks like a change in the code.
Where both builds are at hand, use `stressprim gate`.

Examples:
  stressprim compare old.json new.json
  stressprim compare old.json new.json --threshold 10% --metric latency.hit.p99=25%
  stressprim compare old.json new.json -o - | stressprim export - --format markdown)");
  return [options] { return compare_files(*options); };
}

}  // namespace stressprim::cli
