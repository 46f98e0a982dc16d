// The report of a command that runs cases: saved as they finish, and still valid after an interrupt.
#pragma once

#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include <stressprim/cli/child.hpp>
#include <stressprim/cli/interrupt.hpp>
#include <stressprim/cli/options.hpp>
#include <stressprim/cli/progress.hpp>
#include <stressprim/results/report.hpp>

namespace stressprim::cli {

class Session {
 public:
  // Make it after the input has been checked: it finds out whether the output can be written, by writing it.
  // `cases` is how many will be added.
  Session(const std::string& command, const Options& options, std::size_t cases,
          std::optional<results::Shard> shard = std::nullopt);

  results::Report& report() { return report_; }
  Progress& progress() { return progress_; }
  [[nodiscard]] const std::string& output() const { return output_; }

  // Where text for people goes: standard output, unless the report does.
  [[nodiscard]] std::FILE* screen() const { return screen_; }
  void print(const std::string& text);
  // About the whole report; it also goes to standard error.
  void warn(const std::string& warning);

  void add(std::vector<results::Case> finished);

  // Runs `work`, which adds the cases, saves the report however that ends, and returns the exit code.
  int conduct(const std::function<void()>& work, bool allow_inconclusive = false);

 private:
  void save();

  DeferredInterrupts interrupts_;
  std::string output_;
  bool to_stream_;
  std::FILE* screen_;
  results::Report report_;
  Progress progress_;
  std::chrono::steady_clock::time_point next_save_;
};

// Gives the case the status that a child's refusal stands for.
void record_refusal(results::Case& refused, const Refusal& refusal);

}  // namespace stressprim::cli
