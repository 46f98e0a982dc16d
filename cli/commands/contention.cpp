// `stressprim contention`: says why code does not scale, from the cache lines that move between simulated cores.
#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

int contention_command(Parser& parser) {
  runner::ContentionOptions options;
  bool verbose = false;
  bool allow_inconclusive = false;
  add_selection_options(parser, options);
  parser.set_help("--threads", "Simulated cores, up to 256 [2,8,64; a program is told of 8]");
  parser.add("--accesses", "N", options.accesses, "How many to count [2M and 100k a thread; 100M for a program]")
      .not_empty();
  parser.add("--transfer-ns", "N", options.transfer_ns, "What moving a line takes, for the ceiling [50]").not_empty();
  parser.add("--jobs", "N", options.jobs, "Cases that run side by side [the usable CPUs]").not_empty();
  add_verbose_flag(parser, verbose);
  add_allow_inconclusive_flag(parser, allow_inconclusive);
  options.command =
      parser.parse_until_dashes(R"(The figures come from a model, and are the same on every run. For a program that
was built with -fsanitize=thread, end the command with `-- PROGRAM [ARGUMENT]`.

Examples:
  stressprim contention cache hit
  stressprim contention hash-map --impl all --threads 2,8,64,256 -o map.json
  stressprim contention --plugin build/mine.so
  stressprim contention -- build/my_program)");
  const auto case_text = [&](const results::Case& one, std::FILE* screen) {
    return contention_text(one, verbose, screen);
  };
  Console console(each_case(case_text), contention_summary);
  return checked_exit_code(runner::contention(options, console), allow_inconclusive);
}

}  // namespace stressprim::cli
