// `stressprim stress`: checks correctness with random operations on real threads.
#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

int stress_command(Parser& parser) {
  runner::Options options;
  bool verbose = false;
  bool allow_inconclusive = false;
  add_selection_options(parser, options);
  parser.set_help("--timeout", "Time without progress that is a hang [2s; 30s in a workload]");
  parser.add("--duration", "TIME", options.text.duration, "Of each case [5s]");
  add_verbose_flag(parser, verbose);
  add_allow_inconclusive_flag(parser, allow_inconclusive);
  parser.add_flag("--no-pin", options.no_pin, "Leave workers to the scheduler");
  parser.parse(R"(Cases have 4 threads unless told otherwise. SCENARIO, --set and --input choose
the long workloads, which share the time with the rounds; the rounds always
cover the whole contract.

Examples:
  stressprim stress
  stressprim stress spsc-queue --impl false-empty
  stressprim stress cache --threads 2,64 --duration 2m
  stressprim stress --plugin build/mine.so)");
  const auto case_text = [&](const results::Case& one, std::FILE* screen) { return stress_text(one, verbose, screen); };
  Console console(each_case(case_text), run_summary);
  return checked_exit_code(runner::stress(options, console), allow_inconclusive);
}

}  // namespace stressprim::cli
