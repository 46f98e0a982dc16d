#include <map>
#include <set>

#include <fmt/format.h>

#include <stressprim/cli/text/failure_text.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/cli/text/wrap.hpp>
#include <stressprim/results/report/hot_lines.hpp>

namespace stressprim::cli {
namespace {

// Without --verbose, lines and locks that matter less than this are left out.
constexpr double notable_share = 0.05;
constexpr double notable_per_operation = 0.01;
constexpr std::size_t brief_items = 3;

bool has_operations(const results::Case& one) { return one.counters.contains(results::transfers_per_op_counter); }

std::string figure(const results::Case& one, const std::string& counter) {
  const double value = one.counter(has_operations(one) ? counter + "_per_op" : counter);
  return value > 0 && value < 0.001 ? "<0.001" : results::format_count(value);
}

std::string headline(const results::Case& one) {
  std::string text =
      fmt::format("{} line transfers{}", figure(one, results::transfers_counter),
                  has_operations(one) ? " an operation" : " in " + figure(one, "accesses") + " accesses");
  if (const double falsely = one.counter("false_sharing_transfers"); falsely > 0)
    text += fmt::format(", {:.0f}% by false sharing", 100 * falsely / one.counter(results::transfers_counter));
  if (one.counter("spin_transfers") > 0)
    text += fmt::format(", and {} more by spinning", figure(one, "spin_transfers"));
  return text;
}

std::string ceiling_text(const results::Ceiling& ceiling, int threads) {
  constexpr double fastest_core = 1e9;  // operations a second
  if (ceiling.throughput > fastest_core * threads) return "no one line or lock limits it";
  return fmt::format("in the model {}, because of {}",
                     ceiling.throughput ? "at most " + results::format_rate(*ceiling.throughput)
                                        : "at least " + results::format_time(ceiling.seconds * 1e9),
                     ceiling.cause);
}

std::string lock_text(const results::HotLock& lock) {
  const results::Place& place = lock.place;
  return paragraph(
      fmt::format("lock {}{}: {:.0f}% of its takers wait, and {:.0f}% of the modelled work is under it; taken at {}",
                  place.field.empty() ? fmt::format("at offset {} of {}", place.offset, lock.object) : place.field,
                  lock.locks > 1 ? fmt::format(" and {} like it", lock.locks - 1) : "",
                  100.0 * static_cast<double>(lock.waits) / static_cast<double>(lock.acquisitions),
                  100 * lock.work_share, describe(place)),
      2, 6);
}

}  // namespace

std::string contention_text(const results::Case& result, bool verbose, std::FILE* screen) {
  const bool passed = result.status == results::Status::passed;
  std::string text = toned(printable(result.id), Tone::heading, screen) +
                     (passed ? "" : "  " + toned(name(result.status), tone_of_status(result.status), screen)) + '\n';
  if (result.failure) return text + failure_text(*result.failure, {.verbose = verbose, .screen = screen}) + '\n';
  if (!result.reason.empty()) text += paragraph(result.reason, 2, 4);
  if (result.is_simulated()) text += paragraph(headline(result), 2, 4);
  const bool is_notable =
      verbose || !has_operations(result) || result.counter(results::transfers_per_op_counter) >= notable_per_operation;
  if (is_notable && result.ceiling) text += paragraph(ceiling_text(*result.ceiling, result.threads), 2, 4);
  for (std::size_t index = 0; is_notable && index < result.hot_lines.size(); ++index) {
    const results::HotLine& line = result.hot_lines[index];
    if (!verbose && index != 0 && (index == brief_items || line.share < notable_share)) break;
    text += paragraph(describe(line), 2, 6);
    Table places("      ");
    for (const results::Place& place :
         std::span(line.places).first(verbose ? line.places.size() : std::min(line.places.size(), brief_items + 1)))
      places.add({place.access, (place.field.empty() ? "" : place.field + " at ") + describe(place)});
    text += places.text(screen);
    if (!line.remedy.empty()) text += toned(paragraph("remedy: " + line.remedy, 6, 8), Tone::good, screen);
  }
  for (std::size_t index = 0; is_notable && index < result.hot_locks.size() && (verbose || index < brief_items);
       ++index)
    text += lock_text(result.hot_locks[index]);
  for (const std::string& warning : result.warnings)
    text += toned(paragraph("! " + warning, 2, 4), Tone::warning, screen);
  return text + '\n';
}

std::string contention_summary(const results::Report& report, std::FILE* screen) {
  std::set<int> threads;
  std::vector<std::string> names;
  std::map<std::string, std::map<int, std::string>> figures;
  for (const results::Case& one : report.cases) {
    if (!has_operations(one) || one.status != results::Status::passed) continue;
    std::string name = one.id;
    const std::string part = fmt::format("/threads:{}", one.threads);
    if (const std::size_t at = name.find(part); at != std::string::npos) name.erase(at, part.size());
    if (!figures.contains(name)) names.push_back(name);
    figures[name][one.threads] = figure(one, results::transfers_counter);
    threads.insert(one.threads);
  }
  Table table("", "<" + std::string(threads.size(), '>'));
  std::vector<std::string> heading{"Line transfers an operation, by threads"};
  for (const int count : threads) heading.push_back(std::to_string(count));
  table.add(heading, Tone::heading);
  for (const std::string& name : names) {
    std::vector<std::string> cells{name};
    for (const int count : threads) cells.push_back(figures[name].contains(count) ? figures[name][count] : "-");
    table.add(cells);
  }
  const auto limited =
      std::ranges::find_if(report.cases, [](const results::Case& one) { return one.ceiling.has_value(); });
  const std::string model = fmt::format(
      "This is a model. Its work is accesses and sleeps, and no computation; it has infinite caches and no "
      "prefetching, kernel or allocator{}.",
      limited == report.cases.end()
          ? ""
          : fmt::format("; ceilings take {:.0f} ns for a transfer", limited->ceiling->transfer_ns));
  return (names.empty() ? "" : table.text(screen) + '\n') + paragraph(model, 0, 0) + run_summary(report, screen);
}

}  // namespace stressprim::cli
