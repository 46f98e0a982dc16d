// `stressprim replay`: repeats the failures in a report of `explore`.
#include <memory>

#include <CLI/CLI.hpp>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/explore_text.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

Action replay_command(CLI::App& app) {
  const auto options = std::make_shared<runner::ReplayOptions>();
  app.add_option("REPORT", options->report, "Of `stressprim explore`")->required()->type_name("");
  app.add_option("--case", options->only_case, "Replay only this case [all that failed]")->type_name("ID");
  add_plugin_option(app, options->plugins);
  app.add_option("--timeout", options->timeout, "Time without progress that is a hang [30s]")
      ->type_name("TIME")
      ->check(is_given);
  app.add_option("-o,--output", options->output, "The new report; - is standard output [under stressprim-reports/]")
      ->type_name("FILE");
  app.footer(R"(Without --plugin, it loads the plugins that the report names.

Examples:
  stressprim replay race.json
  gdb -ex run --args stressprim replay race.json)");
  return [options] {
    Console console(each_case<explored_text>, explored_summary);
    return static_cast<int>(exit_code(runner::replay(*options, console)));
  };
}

}  // namespace stressprim::cli
