// `stressprim explore`: checks correctness under controlled schedules and weak memory.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/explore_text.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

Action explore_command(CLI::App& app) {
  const auto options = std::make_shared<Judged<runner::ExploreOptions>>();
  add_selection_options(app, *options);
  app.get_option("--threads")->description("The most threads in a program, from 2 to 4 [4]");
  app.get_option("SCENARIO")->description("Not needed: it is always `schedules`");
  for (const char* unused : {"--set", "--input"}) app.get_option(unused)->group("");
  app.add_option("--duration", options->text.duration, "For each case [5s, or no limit with --schedules]")
      ->type_name("TIME");
  app.add_option("--schedules", options->schedules, "For each case; the same seed then gives the same result")
      ->type_name("N");
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.footer(R"(Examples:
  stressprim explore
  stressprim explore spsc-queue --impl relaxed-publish -o race.json
  stressprim explore --plugin build/mine.so --schedules 200k)");
  return [options] {
    Console console(each_case<explored_text>, explored_summary);
    return static_cast<int>(exit_code(runner::explore(*options, console), options->allow_inconclusive));
  };
}

}  // namespace stressprim::cli
