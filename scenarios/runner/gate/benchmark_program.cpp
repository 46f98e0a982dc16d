#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <sys/wait.h>

#include <stressprim/results/files.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/scenarios/engine/memory_file.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/gate/benchmark_program.hpp>
#include <stressprim/scenarios/runner/process/command.hpp>

namespace stressprim::runner {
namespace {

constexpr const char* list_flag = "benchmark_list_tests";

// The library's filters are POSIX extended expressions.
std::string exact_filter(const std::string& name) {
  std::string filter = "^";
  for (const char c : name)
    filter += std::strchr(R"(.[\()*+?{|^$)", c) != nullptr ? std::string{'\\', c} : std::string{c};
  return filter + '$';
}

std::string describe_end(const CommandResult& ended, engine::Nanoseconds timeout) {
  const int status = ended.status.value_or(0);
  const std::string words = ended.last_words();
  return (!ended.status
              ? "it ran for over " + engine::duration_to_string(timeout) + "; if it needs that long, raise --timeout"
          : WIFSIGNALED(status)
              ? fmt::format("killed by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))
              : fmt::format("it exited with status {}", WEXITSTATUS(status))) +
         (words.empty() ? "" : "\n" + words);
}

// The library writes a name's bytes as they are, even where JSON forbids them.
std::optional<results::Report> parse_results(std::string text, const std::string& name) {
  const auto is_odd = [](char c) { return (c < ' ' || c > '~') && c != '\n'; };
  if (std::ranges::any_of(name, is_odd)) std::ranges::replace_if(text, is_odd, '?');
  try {
    return results::parse_report("its results", std::move(text));
  } catch (const results::InputError&) {
    return std::nullopt;
  }
}

}  // namespace

// A stressprim has the library too.
bool BenchmarkProgram::is_one(const std::string& executable) {
  constexpr engine::Nanoseconds help_timeout = 10'000'000'000;
  std::ostringstream contents;
  contents << std::ifstream(executable, std::ios::binary).rdbuf();
  const auto has = [](std::string_view text, std::string_view mark) { return text.find(mark) != std::string::npos; };
  if (contents.view().starts_with("#!"))
    return has(run_command({executable, "--help"}, help_timeout).output, list_flag);
  return (has(contents.view(), list_flag) || has(contents.view(), "libbenchmark")) &&
         !has(contents.view(), "stressprim_plugin_interface");
}

std::vector<std::string> BenchmarkProgram::listed_lines(const std::string& filter) const {
  const CommandResult listed =
      run_command({executable_, fmt::format("--{}=true", list_flag), "--benchmark_filter=" + filter}, timeout_);
  if (listed.errors.find("Could not compile benchmark re") != std::string::npos)
    throw engine::BadInput(fmt::format("--filter '{}': {}", filter, listed.last_words()));
  // Some programs count an empty selection as a failure.
  if (!listed.succeeded() && listed.errors.find("Failed to match any benchmarks") == std::string::npos)
    throw engine::BadInput("its benchmarks could not be listed: " + describe_end(listed, timeout_));
  std::vector<std::string> lines;
  std::istringstream stream(listed.output);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// A program's own `main` may print lines before and after the list, and a name may hold a line end.
std::vector<std::string> BenchmarkProgram::names(const std::string& filter) const {
  const std::vector<std::string> banner = listed_lines("^stressprim: no such benchmark$");
  const bool has_long_names = listed_lines("\n").size() > banner.size();
  const auto exists = [&](const std::string& name) { return listed_lines(exact_filter(name)).size() > banner.size(); };
  std::vector<std::string> lines = listed_lines(filter.empty() ? "." : filter);
  for (std::size_t left = std::min(banner.size(), lines.size()); left > 0; --left) {
    const bool is_before = lines.front() == banner[banner.size() - left] || !exists(lines.front());
    lines.erase(is_before ? lines.begin() : lines.end() - 1);
  }
  std::vector<std::string> found;
  bool is_unfinished = false;
  for (const std::string& line : lines) {
    is_unfinished ? void(found.back() += '\n' + line) : found.push_back(line);
    is_unfinished = has_long_names && !exists(found.back());
  }
  return found;
}

results::Report BenchmarkProgram::run(const std::string& name, const Slice& slice) const {
  const engine::MemoryFile file;
  // Newer releases turn address randomisation off, which would give each side one layout of its stack for good.
  constexpr unsigned page = 4096;
  const std::string padding = "STRESSPRIM_PADDING=" + std::string(std::random_device()() % page, '.');
  const std::string time = slice.iterations != 0 ? fmt::format("{}x", slice.iterations)
                                                 : fmt::format("{:f}", static_cast<double>(slice.length) * 1e-9);
  const CommandResult ended = run_command(
      {executable_, "--benchmark_filter=" + exact_filter(name), "--benchmark_min_time=" + time,
       "--benchmark_repetitions=1", "--benchmark_out=" + file.path().string(), "--benchmark_out_format=json"},
      timeout_, {{padding}, slice.first_cpu});
  std::optional<results::Report> report = parse_results(results::read_file(file.path(), results::max_json_bytes), name);
  const auto has_error = [](const results::Case& one) { return one.status == results::Status::error; };
  if (!ended.succeeded() && !(report && std::ranges::any_of(report->cases, has_error))) {
    throw Refusal(Refusal::Cause::failed, ended.status ? "crash" : "hang", describe_end(ended, timeout_),
                  ended.status && WIFSIGNALED(*ended.status) ? WTERMSIG(*ended.status) : 0);
  }
  return report.value_or(results::Report{});
}

}  // namespace stressprim::runner
