// `stressprim stress`: checks correctness with random operations on real threads.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/run_table.hpp>
#include <stressprim/cli/text/stress_text.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

Action stress_command(CLI::App& app) {
  const auto options = std::make_shared<Judged<runner::Options>>();
  add_selection_options(app, *options);
  app.get_option("--timeout")->description("Time without progress that is a hang [2s; 30s in a workload]");
  app.add_option("--duration", options->text.duration, "Of each case [5s]")->type_name("TIME");
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.add_flag("--no-pin", options->no_pin, "Leave workers to the scheduler");
  app.footer(R"(Cases have 4 threads unless told otherwise. SCENARIO, --set and --input choose the long workloads,
which get a fifth of the time; the rounds always cover the whole contract.

Examples:
  stressprim stress
  stressprim stress spsc-queue --impl false-empty
  stressprim stress cache --threads 2,64 --duration 2m
  stressprim stress --plugin build/mine.so)");
  return [options] {
    Console console(each_case<stress_text>, run_summary);
    return static_cast<int>(exit_code(runner::stress(*options, console), options->allow_inconclusive));
  };
}

}  // namespace stressprim::cli
