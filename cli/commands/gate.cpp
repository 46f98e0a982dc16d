// `stressprim gate`: whether HEAD is slower than BASE.
#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::cli {

int gate_command(Parser& parser) {
  runner::GateOptions options;
  bool allow_inconclusive = false;
  parser.add("BASE", "", options.base, "A Google Benchmark program, a plugin (.so) or a stressprim").required();
  parser.add("HEAD", "", options.head, "Likewise, with the change").required();
  add_selection_options(parser, options);
  parser.set_help("--timeout", "Time without progress that is a hang [30s; 5m for a program]");
  add_metric_options(parser, options.text);
  parser.add("--filter", "REGEX", options.filter, "Which of a program's benchmarks [all]").not_empty();
  parser.add_flag("--contention", options.contention, "Compare simulated line transfers, and time nothing");
  parser
      .add("--budget", "TIME", options.budget,
           "For each case; what one leaves goes to those still open [10s; 20s for a program]")
      .not_empty();
  parser.add("--slice", "TIME", options.slice, "How long a side runs before the other's turn [10ms]");
  add_measuring_options(parser, options);
  add_allow_inconclusive_flag(parser, allow_inconclusive);
  parser.parse(R"(A case is regressed if its interval shows a slowdown beyond the threshold,
unchanged if it rules one out, and otherwise inconclusive.

Examples:
  stressprim gate base/my_benchmarks head/my_benchmarks --filter 'BM_Queue.*'
  stressprim gate base/mine.so head/mine.so --contention
  stressprim gate base/bin/stressprim head/bin/stressprim --suite ci
  stressprim gate base/mine.so head/mine.so --threshold 3% -o gate.json
  stressprim gate base.so head.so cache hit --metric latency.hit.p99=20%)");
  Console console(nullptr, comparison_table);
  return checked_exit_code(runner::gate(options, console), allow_inconclusive);
}

}  // namespace stressprim::cli
