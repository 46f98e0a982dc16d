#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/commands/options.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/results/report/unchecked.hpp>

namespace stressprim::cli {

std::string is_given(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

void add_list_option(CLI::App& app, const std::string& name, std::vector<std::string>& items, const std::string& help) {
  const auto take = [&items, name](const std::vector<std::string>& lists) {
    for (const std::string& list : lists) {
      for (std::string& item : runner::explained(name, [&] { return runner::split_list(list); }))
        items.push_back(std::move(item));
    }
  };
  app.add_option_function<std::vector<std::string>>(name, take, help)->allow_extra_args(false)->type_name("A,B");
}

void add_plugin_option(CLI::App& app, std::vector<std::string>& plugins) {
  app.add_option("--plugin", plugins, "A plugin to load")->allow_extra_args(false)->type_name("FILE.so");
}

void add_selection_options(CLI::App& app, runner::Options& options) {
  const auto add = [&](const char* name, const char* type, std::string& value, const std::string& help) {
    app.add_option(name, value, help)->type_name(type)->check(is_given);
  };
  runner::SelectionText& text = options.text;
  add("PRIMITIVE", "", text.primitive, "As `stressprim list` shows; all if left out");
  add("SCENARIO", "", text.scenario, "Likewise");
  add_list_option(app, "--impl", text.implementations, "Implementations, or all [core,reference, or the plugin's]");
  add_list_option(app, "--threads", text.threads, "Workers, from 1 to 1024");
  app.add_option("--set", options.settings, "Values of a parameter")->allow_extra_args(false)->type_name("KEY=V1,V2");
  add("--input", "FILE", text.input, "Real input, plain or compressed; - is standard input");
  add("--suite", "NAME|FILE", options.suite, "smoke, ci, full, or a JSON file of selections");
  add_plugin_option(app, options.plugins);
  add("--shard", "K/N", options.shard, "Run only the Kth of N equal parts");
  add("--seed", "N", text.seed, "Decides the operations [1]");
  add("--timeout", "TIME", options.timeout, "Time without progress that is a hang [30s]");
  add("-o,--output", "FILE", options.output, "The report; - is standard output [under stressprim-reports/]");
}

void add_metric_options(CLI::App& app, runner::SelectionText& text) {
  const auto take_threshold = [&text](const std::string& threshold) {
    text.gate[std::string(results::throughput_metric)] = threshold;
  };
  const auto take_metrics = [&text](const std::vector<std::string>& metrics) {
    for (const std::string& metric : metrics) {
      const std::size_t equals = metric.rfind('=');
      if (equals == std::string::npos) {
        throw engine::BadInput(
            fmt::format("--metric: '{}' is not NAME=THRESHOLD, such as latency.hit.p99=20%", metric));
      }
      text.gate[metric.substr(0, equals)] = metric.substr(equals + 1);
    }
  };
  app.add_option_function<std::string>("--threshold", take_threshold, "How much longer an operation may take [5%]")
      ->type_name("PERCENT");
  app.add_option_function<std::vector<std::string>>("--metric", take_metrics,
                                                    "Also judge latency.KIND.p99=20%, or counters.NAME=-1% (a fall)")
      ->allow_extra_args(false)
      ->type_name("NAME=PERCENT");
}

void add_allow_inconclusive_flag(CLI::App& app, bool& allow) {
  app.add_flag("--allow-inconclusive", allow, "Exit 0, not 4, if the worst result is inconclusive");
}

int checked_exit_code(const results::Report& report, bool allow_inconclusive) {
  const results::Exit code = exit_code(report, allow_inconclusive);
  if (const std::string why = why_unchecked(report); !why.empty()) {
    if (code == results::Exit::passed) throw engine::BadInput(why);
    print_warning(why);
  }
  return static_cast<int>(code);
}

}  // namespace stressprim::cli
