// `stressprim export`: a report in another tool's format.
#include <algorithm>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/results/comparison/describe.hpp>
#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>
#include <stressprim/scenarios/runner/output.hpp>

namespace stressprim::cli {
namespace {

struct ExportOptions {
  std::string report;
  std::string format;
  std::string only_case;
  std::string only_latency;
  std::string output = "-";
};

const results::Exporter& find_exporter(const std::string& format) {
  std::vector<std::string> names;
  for (const results::Exporter& exporter : results::exporters) {
    if (exporter.name == format) return exporter;
    names.emplace_back(exporter.name);
  }
  throw engine::unknown_name("format", format, names);
}

// One id may be part of another, so a whole id selects only its own case.
void keep_cases(results::Report& report, const std::string& text) {
  const bool whole =
      std::any_of(report.cases.begin(), report.cases.end(), [&](const auto& one) { return one.id == text; });
  std::erase_if(report.cases,
                [&](const auto& one) { return whole ? one.id != text : one.id.find(text) == std::string::npos; });
  if (report.cases.empty()) throw engine::BadInput(fmt::format("--case: no id contains '{}'", text));
}

void keep_latency(results::Report& report, const std::string& kind) {
  bool found = false;
  for (results::Case& one : report.cases) {
    std::erase_if(one.latency_ns, [&](const auto& latency) { return latency.first != kind; });
    found = found || !one.latency_ns.empty();
  }
  if (!found) throw engine::BadInput(fmt::format("--latency: no case has the latency of '{}'", kind));
}

// Says what the format cannot hold, and throws BadInput if that is everything.
void check_fit(const results::Report& report, const results::Exporter& exporter, const std::string& file) {
  if (exporter.needs == results::Needs::nothing) return;
  const bool needs_latency = exporter.needs == results::Needs::latency;
  const std::string_view needed = needs_latency ? "latency" : "throughput";
  if (std::none_of(report.cases.begin(), report.cases.end(),
                   [&](const auto& one) { return has(one, exporter.needs); })) {
    throw engine::BadInput(
        fmt::format("no case in {} has the {} that {} holds; try junit, markdown or csv", file, needed, exporter.name));
  }
  std::size_t histograms = 0;
  for (const results::Case& one : report.cases) {
    histograms += one.latency_ns.size();
    for (const std::string& doubt : describe_unreliable(one)) print_warning(one.id + ": " + doubt);
    if (!has(one, exporter.needs))
      print_warning(fmt::format("{} ({}) has no {} and is left out", one.id, outcome(one), needed));
  }
  if (!report.complete) print_warning("the report is incomplete");
  if (needs_latency && histograms > 1) {
    print_warning("plotters expect one histogram in a file; choose it with --case and --latency");
  }
}

// What was assumed or left out in reading Google Benchmark's file, which most formats have no place for.
void print_import_warnings(const results::Report& report) {
  for (const std::string& warning : report.warnings) print_warning(warning);
  for (const results::Case& one : report.cases) {
    for (const std::string& warning : one.warnings) print_warning(one.id + ": " + warning);
  }
}

int export_report(const ExportOptions& options) {
  const results::Exporter& exporter = find_exporter(options.format);
  results::Report report = results::load_report(options.report);
  if (!options.only_case.empty()) keep_cases(report, options.only_case);
  if (!options.only_latency.empty()) keep_latency(report, options.only_latency);
  check_fit(report, exporter, options.report);
  runner::check_output(options.output, {options.report});
  if (report.command == "gbench") print_import_warnings(report);
  results::write_file(options.output, exporter.write(report));
  return 0;
}

}  // namespace

Action export_command(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  app.add_option("REPORT", options->report, "Ours or Google Benchmark's; - is standard input")
      ->required()
      ->type_name("");
  app.add_option("--format", options->format, "One of those below")->required()->type_name("NAME");
  app.add_option("--case", options->only_case, "Only the cases whose id contains this")->type_name("TEXT");
  app.add_option("--latency", options->only_latency, "Only the latency of this kind of operation")->type_name("KIND");
  app.add_option("-o,--output", options->output, "Where to write [standard output]")->type_name("FILE");
  std::string formats;
  for (const results::Exporter& exporter : results::exporters) {
    formats += fmt::format("  {:<18}for {}\n", exporter.name, exporter.reader);
  }
  app.footer("Formats:\n" + formats + R"(
Examples:
  stressprim export gate.json --format markdown >> "$GITHUB_STEP_SUMMARY"
  stressprim export stress.json --format junit -o junit.xml
  stressprim export run.json --format hgrm --case cache/hit/core --latency hit)");
  return [options] { return export_report(*options); };
}

}  // namespace stressprim::cli
