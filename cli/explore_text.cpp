#include <algorithm>
#include <filesystem>
#include <sstream>

#include <fmt/core.h>
#include <fmt/format.h>

#include <stressprim/cli/explore_text.hpp>
#include <stressprim/cli/terminal.hpp>
#include <stressprim/scenarios/explore/scope.hpp>

namespace stressprim::cli {
namespace {

// The folder tells a core header from an adapter of the same name.
std::string short_place(const results::Step& step) {
  if (step.line == 0) return {};
  const std::filesystem::path file = step.file;
  return fmt::format("{}:{}", (file.parent_path().filename() / file.filename()).string(), step.line);
}

std::string interleaving_text(const std::vector<results::Step>& steps, std::FILE* screen) {
  Table table("    ");
  std::optional<int> previous;
  for (const results::Step& step : steps) {
    const std::string who = step.thread == explore::main_thread ? "main" : fmt::format("thread {}", step.thread);
    const bool is_call = step.line == 0 && (step.what.starts_with("call ") || step.what.starts_with("return "));
    table.add({previous == step.thread ? "" : who, short_place(step), (is_call ? "" : "  ") + step.what},
              step.what.find("<--") != std::string::npos ? Tone::bad : Tone::plain);
    previous = step.thread;
  }
  return table.text(screen);
}

std::string explored_failure_text(const results::Failure& failure, std::FILE* screen) {
  std::string text =
      fmt::format("  {}: {}\n", toned(printable(failure.kind), Tone::bad, screen), printable(failure.message));
  if (const auto program = failure.replay.find("program_text"); program != failure.replay.end()) {
    text += "\n  Program:\n";
    std::istringstream lines(program->second);
    for (std::string line; std::getline(lines, line);) text += fmt::format("    {}\n", printable(line));
  }
  if (!failure.steps.empty()) {
    text += fmt::format("\n  Schedule {}:\n{}", failure.schedule_hash, interleaving_text(failure.steps, screen));
  }
  return text + (failure.rerun.empty() ? "\n" : fmt::format("\n  To repeat it: {}\n\n", printable(failure.rerun)));
}

std::string effort_text(const results::Numbers& counters) {
  if (!counters.contains("schedules")) return {};
  const auto counted = [&](const std::string& noun) {
    const double count = counters.at(noun + "s");
    return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return fmt::format(": {} of {} in {:.2f} s", counted("schedule"), counted("program"), counters.at("seconds"));
}

std::string coverage_text(results::Numbers counters) {
  for (const char* told : {"schedules", "programs", "seconds", "steps"}) counters.erase(told);
  std::vector<std::string> parts;
  for (const auto& [name, count] : counters) {
    if (count > 0) parts.push_back(fmt::format("{} {:.0f}", printable(name), count));
  }
  return parts.empty() ? "" : fmt::format("  {}\n", fmt::join(parts, ", "));
}

std::string explored_case_text(const results::Case& explored, std::FILE* screen) {
  const Tone tone = explored.status == results::Status::passed   ? Tone::good
                    : explored.status == results::Status::failed ? Tone::bad
                                                                 : Tone::warning;
  std::string text = fmt::format("{} {}{}\n", toned(name(explored.status), tone, screen), printable(explored.id),
                                 effort_text(explored.counters));
  if (!explored.reason.empty()) text += fmt::format("  {}\n", printable(explored.reason));
  for (const std::string& warning : explored.warnings) text += fmt::format("  warning: {}\n", printable(warning));
  if (explored.failure) return text + explored_failure_text(*explored.failure, screen);
  text += coverage_text(explored.counters);
  if (!explored.unchecked.empty()) {
    text += fmt::format("  not declared, so not checked: {}\n",
                        printable(fmt::format("{}", fmt::join(explored.unchecked, ", "))));
  }
  return text;
}

}  // namespace

void announce_explored(Session& session, results::Case explored) {
  if (explored.failure && !explored.failure->schedule_hash.empty()) {
    const std::string& report = session.output();
    explored.failure->rerun = fmt::format("stressprim replay {} --case {}",
                                          report == "-" ? "REPORT" : shell_quoted(report), shell_quoted(explored.id));
  }
  session.print(explored_case_text(explored, session.screen()));
  if (explored.status == results::Status::passed) {
    explored.unchecked.insert(explored.unchecked.end(), explore::not_modelled.begin(), explore::not_modelled.end());
  }
  session.add({std::move(explored)});
}

void announce_limits(Session& session) {
  const auto passed = [](const results::Case& one) { return one.status == results::Status::passed; };
  if (std::ranges::none_of(session.report().cases, passed)) return;
  session.print(fmt::format("A pass is a sample of schedules, not a proof. Not modelled: {}.\n",
                            fmt::join(explore::not_modelled, "; ")));
}

}  // namespace stressprim::cli
