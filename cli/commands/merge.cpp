// `stressprim merge`: one report from the shards of a selection.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/results/comparison/describe.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/results/report/merge.hpp>
#include <stressprim/scenarios/runner/output.hpp>

namespace stressprim::cli {
namespace {

struct MergeOptions {
  std::vector<std::string> reports;
  std::string output = "-";
  bool allow_inconclusive = false;
};

int merge_files(const MergeOptions& options) {
  std::vector<results::ReportFile> parts;
  for (const std::string& file : options.reports) parts.push_back({file, results::load_report(file)});
  const results::Report merged = merge(std::move(parts));
  runner::check_output(options.output, options.reports);
  for (const std::string& warning : merged.warnings) print_warning(warning);
  results::write_file(options.output, to_json(merged));
  print_text(screen_beside(options.output), tally(merged) + '\n');
  return checked_exit_code(merged, options.allow_inconclusive);
}

}  // namespace

Action merge_command(CLI::App& app) {
  const auto options = std::make_shared<MergeOptions>();
  app.add_option("REPORT", options->reports, "Every shard, or reports with no case in common")
      ->required()
      ->type_name("");
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.add_option("-o,--output", options->output, "The merged report [standard output]")->type_name("FILE");
  app.footer(R"(The exit code is that of the merged report, so one job can speak for all the shards.

Example:
  stressprim run --suite ci --shard 1/2 -o shard-1.json
  stressprim run --suite ci --shard 2/2 -o shard-2.json
  stressprim merge shard-*.json -o ci.json)");
  return [options] { return merge_files(*options); };
}

}  // namespace stressprim::cli
