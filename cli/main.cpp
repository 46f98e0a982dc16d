#include <array>
#include <csignal>

#include <fmt/format.h>

#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/results/errors.hpp>
#include <stressprim/scenarios/runner/context.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>

namespace stressprim::cli {
namespace {

constexpr std::array commands{
    Command{"list", "Show the primitives, implementations and scenarios", list_command},
    Command{"run", "Measure throughput and latency", run_command},
    Command{"stress", "Check correctness with random operations on real threads", stress_command},
    Command{"explore", "Check correctness under controlled schedules and weak memory", explore_command},
    Command{"replay", "Repeat a failure that explore found", replay_command},
    Command{"contention", "Count the cache lines that move between many simulated cores", contention_command},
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

Exit: 0 passed, 1 the code under test failed, 2 bad usage or input,
3 regression, 4 inconclusive, 5 the tool could not do its job.)";

int dispatch(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string_view("serve")) {
    std::signal(SIGPIPE, SIG_IGN);  // or code under test that prints would seem to crash once the reader has gone
    return runner::serve_requests();
  }
  prepare_standard_streams();
  runner::install_interrupt_handlers();
  const runner::BuildInfo build = runner::build_info();
  const Program program{.summary = "Stress-tests and benchmarks concurrent primitives.",
                        .version = fmt::format("stressprim {} (commit {})", build.version, build.commit),
                        .footer = main_footer,
                        .commands = commands};
  const int code = run_command_line(program, argc, argv);
  check_standard_output();
  return code;
}

int report_error(const std::string& message, int code) {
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
    return cli::report_error("interrupted", 128 + interrupt.signal);
  } catch (const engine::BadInput& error) {
    return cli::report_error(error.what(), 2);
  } catch (const results::InputError& error) {
    return cli::report_error(error.what(), 2);
  } catch (const std::exception& error) {
    return cli::report_error(error.what(), 5);
  }
}
