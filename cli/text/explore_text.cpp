#include <algorithm>

#include <fmt/format.h>

#include <stressprim/cli/text/explore_text.hpp>
#include <stressprim/cli/text/failure_text.hpp>
#include <stressprim/cli/text/results.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/cli/text/wrap.hpp>
#include <stressprim/results/report/failures.hpp>
#include <stressprim/scenarios/explore/scope.hpp>

namespace stressprim::cli {
namespace {

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

double ignored_races(const results::Case& explored) {
  const auto counter = explored.counters.find("ignored_races");
  return counter == explored.counters.end() ? 0 : counter->second;
}

std::string effort_text(const results::Case& explored) {
  const results::Numbers& counters = explored.counters;
  if (!counters.contains("schedules")) return {};
  std::string text = counted(counters.at("schedules"), "schedule");
  if (counters.contains("programs") && explored.primitive != results::program_primitive) {
    text += " of " + counted(counters.at("programs"), "program");
  }
  return counters.contains("seconds") ? fmt::format("{} in {:.2f} s", text, counters.at("seconds")) : text;
}

// How much of the code's behaviour a search without a failure has seen.
std::string extent_text(const results::Case& explored, bool verbose) {
  const auto counter = [&](const char* name) { return explored.counter(name); };
  if (explored.failure) return {};
  std::string text;
  const std::string whose =
      explored.part ? fmt::format("part {} of {} of ", explored.part->index, explored.part->count) : "";
  if (counter("covered_calls") > 0) {
    text += paragraph(
        fmt::format("covered: {}every execution of every program of up to {:.0f} calls on up to {:.0f} threads", whose,
                    counter("covered_calls"), std::min<double>(counter("covered_calls"), explored.threads)),
        2, 4);
  } else if (explored.exhaustive) {
    text += paragraph(explored.part ? "covered: " + whose + "its executions"
                                    : "covered: all " + counted(counter("executions"), "execution"),
                      2, 4);
  }
  if (counter("estimated_schedules") > counter("schedules")) {
    text +=
        paragraph(fmt::format("{} would take about {:.2g} schedules",
                              explored.counters.contains("programs")
                                  ? fmt::format("programs of {:.0f} calls", std::max(counter("covered_calls") + 1, 2.0))
                                  : "all of it",
                              counter("estimated_schedules")),
                  2, 4);
  }
  if (explored.status == results::Status::passed && counter("late_behaviours") > 0) {
    text += paragraph(fmt::format("new behaviour was still turning up: {:.0f} of {:.0f} in the last quarter",
                                  counter("late_behaviours"), counter("behaviours")),
                      2, 4);
  }
  constexpr std::size_t most_lines = 3;
  std::vector<std::string> lines;
  for (const std::string& line : explored.unreached) {
    if (verbose || lines.size() < most_lines) lines.push_back(verbose ? line : line.substr(line.rfind('/') + 1));
  }
  if (lines.size() < explored.unreached.size())
    lines.back() += fmt::format(" and {} more", explored.unreached.size() - lines.size());
  return lines.empty() ? text : text + paragraph("never ran: " + results::join(lines, ", "), 2, 4);
}

std::string coverage_text(results::Numbers counters) {
  for (const char* told : {"schedules", "programs", "seconds", "ignored_races"}) counters.erase(told);
  std::vector<std::string> parts;
  for (const auto& [name, count] : counters) {
    if (count > 0) parts.push_back(fmt::format("{} {:.0f}", name, count));
  }
  return results::join(parts, ", ");
}

std::string failures_text(const results::Case& explored, bool verbose, std::FILE* screen) {
  const std::vector<const results::Failure*> failures = results::failures_of(explored);
  std::string text;
  std::string rerun;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (i > 0 && !text.ends_with("\n\n")) text += '\n';
    if (failures.size() > 1) {
      text += "  " + toned(fmt::format("Failure {} of {}", i + 1, failures.size()), Tone::heading, screen) + '\n';
    }
    text += failure_text(*failures[i], {.verbose = verbose, .screen = screen});
    if (rerun.empty()) rerun = failures[i]->rerun;
  }
  if (!rerun.empty()) text += command_lines(failures.size() > 1 ? "  To repeat them:" : "  To repeat it:", rerun);
  return text.empty() || text.ends_with("\n\n") ? text : text + '\n';
}

}  // namespace

Console ExploreText::console() {
  return {each_case([this](const results::Case& one, std::FILE* screen) { return case_text(one, screen); }),
          [this](const results::Report& report, std::FILE*) { return summary(report); }};
}

// Without --verbose it has two lines at most.
std::string ExploreText::heading(const results::Case& explored, std::FILE* screen) {
  const std::string_view status = name(explored.status);
  std::string first = printable(explored.id);
  std::vector<std::string> facts;
  if (const std::string effort = effort_text(explored); !effort.empty()) {
    const bool fits = status.size() + 1 + display_width(first) + 2 + effort.size() <= screen_width;
    if (fits) first += ": " + effort;
    if (!fits) facts.push_back(effort);
  }
  if (ignored_races(explored) > 0) facts.push_back(counted(ignored_races(explored), "race") + " ignored");

  std::vector<std::string> unchecked = explored.failure ? std::vector<std::string>() : explored.unchecked;
  for (const std::string_view limit : explore::not_modelled) std::erase(unchecked, limit);  // the summary has these
  if (!unchecked.empty()) {
    facts.push_back("not checked: " + results::join(unchecked, ", "));
    if (!verbose_ && !explored.exhaustive && 2 + display_width(results::join(facts, "; ")) > screen_width) {
      facts.back() = counted(static_cast<double>(unchecked.size()), "feature") + " not checked";
      hid_unchecked_ = true;
    }
  }
  const std::string coverage = coverage_text(explored.counters);
  hid_counters_ = hid_counters_ || (!verbose_ && !coverage.empty());
  return fmt::format("{} {}\n{}{}", toned(status, tone_of_status(explored.status), screen), first,
                     paragraph(results::join(facts, "; "), 2, 4), verbose_ ? paragraph(coverage, 2, 4) : "");
}

std::string ExploreText::warnings(const results::Case& explored) {
  std::string text;
  for (const std::string& warning : explored.warnings) {
    if (shown_warnings_.insert(warning).second || verbose_) {
      text += paragraph("warning: " + warning, 2, 4);
    } else {
      ++repeated_warnings_;
    }
  }
  return text;
}

std::string ExploreText::case_text(const results::Case& explored, std::FILE* screen) {
  if (!verbose_ && explored.status == results::Status::skipped && explored.primitive == results::program_primitive) {
    hid_skipped_ = true;
    return {};
  }
  return heading(explored, screen) + paragraph(explored.reason, 2, 4) + extent_text(explored, verbose_) +
         warnings(explored) + failures_text(explored, verbose_, screen);
}

std::string ExploreText::summary(const results::Report& report) const {
  std::string text = run_summary(report, nullptr);
  double races = 0;
  double cases_with_races = 0;
  bool had_rules = false;
  for (const results::Case& one : report.cases) {
    had_rules = had_rules || one.counters.contains("ignored_races");
    races += ignored_races(one);
    cases_with_races += ignored_races(one) > 0 ? 1 : 0;
  }
  if (races > 0) text += fmt::format("Ignored: {} in {}\n", counted(races, "race"), counted(cases_with_races, "case"));
  if (races == 0 && had_rules) text += "Ignored: no race\n";

  std::vector<std::string> hidden;
  if (hid_skipped_) hidden.emplace_back("the skipped tests");
  if (hid_unchecked_) hidden.emplace_back("what was not checked");
  if (repeated_warnings_ > 0) hidden.push_back(counted(static_cast<double>(repeated_warnings_), "repeated warning"));
  if (hid_counters_) hidden.emplace_back("each case's counters");
  if (!hidden.empty()) text += paragraph("--verbose also shows " + results::join(hidden, ", ") + '.', 0, 0);

  if (std::ranges::count(report.cases, results::Status::passed, &results::Case::status) == 0) return text;
  const bool is_proof = std::ranges::any_of(report.cases, &results::Case::exhaustive);
  return text +
         paragraph(fmt::format("{}Not modelled: {}.", is_proof ? "" : "A pass is a sample of schedules, not a proof. ",
                               results::join({explore::not_modelled.begin(), explore::not_modelled.end()}, "; ")),
                   0, 0);
}

}  // namespace stressprim::cli
