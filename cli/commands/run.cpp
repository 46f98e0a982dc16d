// `stressprim run`: measures throughput and latency.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/run_table.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

Action run_command(CLI::App& app) {
  const auto options = std::make_shared<runner::Options>();
  add_selection_options(app, *options);
  app.add_option("--duration", options->text.duration, "Of each repetition, and again for latency [100ms]")
      ->type_name("TIME");
  app.add_option("--repetitions", options->text.repetitions, "Six or more give an interval [9]")->type_name("N");
  add_list_option(app, "--rate", options->text.rates, "Operations a second over all workers, on a fixed timetable");
  app.add_flag("--no-pin", options->no_pin, "Leave workers to the scheduler, as when runs share a machine");
  app.footer(R"(Cases have 2 threads unless told otherwise, and lists multiply.

Examples:
  stressprim run --suite smoke
  stressprim run cache hit --impl all --threads 1,2,8 -o hit.json
  stressprim run cache trace --input keys.txt.gz --threads 1 --set capacity=1k,10k
  stressprim run spsc-queue stream --rate 100k,1M
  stressprim run --plugin build/mine.so --impl mine,reference)");
  return [options] {
    Console console(group_table, run_summary);
    return static_cast<int>(exit_code(runner::run(*options, console)));
  };
}

}  // namespace stressprim::cli
