#include <array>
#include <csignal>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/results/errors.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>
#include <stressprim/scenarios/runner/build_info.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>
#include <stressprim/scenarios/runner/process/requests.hpp>

namespace stressprim::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(CLI::App&);
};

constexpr std::array commands{
    Command{"list", "Show the primitives, implementations and scenarios", list_command},
    Command{"run", "Measure throughput and latency", run_command},
    Command{"stress", "Check correctness with random operations on real threads", stress_command},
    Command{"explore", "Check correctness under controlled schedules and weak memory", explore_command},
    Command{"replay", "Repeat a failure that explore found", replay_command},
    Command{"micro", "Time single uncontended operations with Google Benchmark", micro_command},
    Command{"compare", "Compare two saved reports, ours or Google Benchmark's", compare_command},
    Command{"gate", "Measure two builds in turn, and fail on a regression", gate_command},
    Command{"export", "Convert a report for another tool", export_command},
    Command{"merge", "Join the reports of shards", merge_command},
};

constexpr const char* main_footer = R"(Examples:
  stressprim run --suite smoke
  stressprim run cache hit --threads 1,2,8
  stressprim stress --plugin build/mine.so
  stressprim gate old/mine.so new/mine.so
  stressprim run --help

Exit: 0 passed, 1 the code under test failed, 2 bad usage or input, 3 regression,
4 inconclusive, 5 the tool could not do its job.)";

int run_command_line(int argc, char** argv) {
  runner::install_interrupt_handlers();
  CLI::App app("Stress-tests and benchmarks concurrent primitives.", "stressprim");
  app.set_version_flag(
      "--version", fmt::format("stressprim {} (commit {})", runner::build_info().version, runner::build_info().commit));
  app.require_subcommand(1);
  std::map<std::string, Action> actions;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    actions[command.name] = command.declare(*app.add_subcommand(command.name, command.summary));
    names.emplace_back(command.name);
  }
  app.footer(main_footer);
  if (argc < 2) throw engine::BadInput("a command is needed, such as `stressprim run --suite smoke`; see --help");
  if (argv[1][0] != '-' && !actions.contains(argv[1])) throw engine::unknown_name("command", argv[1], names);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  return actions.at(app.get_subcommands().front()->get_name())();
}

int dispatch(int argc, char** argv) {
  if (argc == 2 && argv[1] == runner::serve_command) {
    std::signal(SIGPIPE, SIG_IGN);  // or code under test that prints would seem to crash once the reader has gone
    return runner::Server::serve(runner::request_handlers());
  }
  prepare_standard_streams();
  const int code = run_command_line(argc, argv);
  check_standard_output();
  return code;
}

int complain(const std::string& message, int code) {
  print_text(stderr, fmt::format("{} {}\n", toned("stressprim:", Tone::bad, stderr), printable(message)));
  return code;
}

}  // namespace
}  // namespace stressprim::cli

int main(int argc, char** argv) {
  using namespace stressprim;
  try {
    return cli::dispatch(argc, argv);
  } catch (const runner::Interrupted& interrupt) {
    return cli::complain("interrupted", 128 + interrupt.signal);
  } catch (const CLI::Error& error) {
    return cli::complain(fmt::format("{}; see --help", error.what()), 2);
  } catch (const engine::BadInput& error) {
    return cli::complain(error.what(), 2);
  } catch (const results::InputError& error) {
    return cli::complain(error.what(), 2);
  } catch (const std::exception& error) {
    return cli::complain(error.what(), 5);
  }
}
