#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stressprim/cli/text/history.hpp>
#include <stressprim/cli/text/stress_text.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::cli {
namespace {

std::string effort_of(results::Numbers counters) {
  using results::format_count;
  std::vector<std::string> parts;
  if (counters["rounds"] > 0) {
    parts.push_back(fmt::format("{} operations in {} rounds ({:.0f}% overlapping)",
                                format_count(counters["operations"]), format_count(counters["rounds"]),
                                100 * counters["overlapping_rounds"] / counters["rounds"]));
  }
  if (counters["workloads"] > 0) {
    parts.push_back(fmt::format("{} operations in {} workload{}", format_count(counters["workload_operations"]),
                                counters["workloads"], counters["workloads"] > 1 ? "s" : ""));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string stress_text(const results::Case& result, std::FILE* stream) {
  std::string text = fmt::format("{}  {}\n", toned(printable(result.id), Tone::heading, stream),
                                 toned(name(result.status), tone_of_status(result.status), stream));
  const auto add = [&](const std::string& line) { text += line.empty() ? "\n" : "  " + printable(line) + '\n'; };
  if (const auto& failure = result.failure) {
    add(failure->kind + ": " + failure->message);
    std::istringstream history(failure->history.empty() ? "" : '\n' + history_columns(failure->history) + '\n');
    for (std::string line; std::getline(history, line);) add(line.empty() ? line : "  " + line);
    add("rerun: " + failure->rerun);
  } else {
    if (!result.reason.empty()) add(result.reason);
    if (const std::string effort = effort_of(result.counters); !effort.empty()) add(effort);
    if (!result.unchecked.empty()) add(fmt::format("not checked: {}", fmt::join(result.unchecked, "; ")));
  }
  return text + '\n';
}

}  // namespace stressprim::cli
