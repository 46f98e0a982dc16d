// The parent's side of the versioned requests. All of it throws Refusal and Interrupted, as Child does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <stressprim/cli/bench.hpp>
#include <stressprim/cli/child.hpp>

namespace stressprim::cli {

// A stressprim of any release, and how its children are to run.
struct Launch {
  std::filesystem::path program;
  std::vector<std::string> plugins;
  engine::Nanoseconds timeout = 0;
  bool pin = true;
};

results::Context ask_context(const Launch& launch);

// The cases that this program makes of a selection. Give each only to that same program.
std::vector<engine::CaseGroup> ask_plan(const Launch& launch, const engine::Selection& selection);

// A fresh process with one case open. It sleeps between measurements.
class CaseProcess {
 public:
  CaseProcess(const Launch& launch, const engine::CaseSpec& spec);

  // About how the implementation was built.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  Measurement measure(engine::Nanoseconds duration, bool latency);
  void finish() { child_.finish(timeout_); }

 private:
  Child child_;
  engine::Nanoseconds timeout_;
  std::vector<std::string> warnings_;
};

}  // namespace stressprim::cli
