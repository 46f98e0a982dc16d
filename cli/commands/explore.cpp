// `stressprim explore`: checks correctness under controlled schedules and weak memory.
#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/explore_text.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

int explore_command(Parser& parser) {
  runner::ExploreOptions options;
  bool verbose = false;
  bool allow_inconclusive = false;
  add_selection_options(parser, options);
  parser.set_help("--threads", "The most threads in a generated program, from 2 to 4 [4]");
  parser.set_help("SCENARIO", "Not needed: it is always `schedules`");
  for (const char* unused : {"--set", "--input"}) parser.set_help(unused, nullptr);
  parser.add("--duration", "TIME", options.text.duration,
             "For each case [5s; 1m if exhaustive; none with --schedules]");
  parser.add("--schedules", "N", options.schedules, "For each case; the same seed then gives the same result");
  parser.add("--jobs", "N", options.jobs, "Processes that search side by side [the usable CPUs]").not_empty();
  parser.add_flag("--exhaustive", options.exhaustive, "Run every execution rather than a sample");
  parser.add("--calls", "N", options.calls, "With that, the most calls in a generated program").not_empty();
  parser.add_flag("--warm", options.warm, "With that, leave out races with a thread's first use of such an object");
  parser.add_flag("--keep-going", options.keep_going, "Report each distinct failure of a case, not only the first");
  parser
      .add_many("--ignore-race", "GLOB", options.ignored_races,
                "Pass over races with such a file or function on a stack")
      .not_empty();
  parser.add_many("--suppressions", "FILE", options.suppressions, "Races to pass over, in ThreadSanitizer's format")
      .not_empty();
  add_verbose_flag(parser, verbose);
  add_allow_inconclusive_flag(parser, allow_inconclusive);
  options.command =
      parser.parse_until_dashes(R"(To explore a program that was built with -fsanitize=thread, end the command
with `-- PROGRAM [ARGUMENT...]`. Each GoogleTest, Catch2 or doctest test in it
is a case.

Examples:
  stressprim explore -- build/my_tests
  stressprim explore --keep-going -- build/my_tests --gtest_filter='Pool.*'
  stressprim explore spsc-queue --impl relaxed-publish -o race.json
  stressprim explore --plugin build/mine.so --schedules 200k
  stressprim explore --exhaustive -- build/small_test)");
  ExploreText text(verbose);
  Console console = text.console();
  return checked_exit_code(runner::explore(options, console), allow_inconclusive);
}

}  // namespace stressprim::cli
