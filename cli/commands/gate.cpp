// `stressprim gate`: whether HEAD is slower than BASE.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/comparison_table.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

Action gate_command(CLI::App& app) {
  const auto options = std::make_shared<Judged<runner::GateOptions>>();
  app.add_option("BASE", options->base, "A stressprim executable, or a plugin (.so)")->required()->type_name("");
  app.add_option("HEAD", options->head, "Likewise, with the change")->required()->type_name("");
  add_selection_options(app, *options);
  add_metric_options(app, options->text);
  app.add_option("--budget", options->budget, "The most time for each case [10s]")->type_name("TIME");
  app.add_option("--slice", options->slice, "How long a side runs before the other's turn [10ms]")->type_name("TIME");
  add_list_option(app, "--rate", options->text.rates, "Operations a second over all workers, on a fixed timetable");
  app.add_flag("--no-pin", options->no_pin, "Leave workers to the scheduler, as when runs share a machine");
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.footer(R"(A case is regressed if its interval shows a slowdown beyond the threshold, unchanged
if it rules one out, and otherwise inconclusive.

Examples:
  stressprim gate base/bin/stressprim head/bin/stressprim --suite ci
  stressprim gate base/mine.so head/mine.so --threshold 3% -o gate.json
  stressprim gate base/mine.so head/mine.so cache hit --metric latency.hit.p99=20%)");
  return [options] {
    Console console(nullptr, comparison_table);
    return checked_exit_code(runner::gate(*options, console), options->allow_inconclusive);
  };
}

}  // namespace stressprim::cli
