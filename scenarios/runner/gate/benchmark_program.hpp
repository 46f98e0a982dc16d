// Drives a Google Benchmark program, of release 1.7 or later, through its own flags.
#pragma once

#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/runner/gate/side.hpp>

namespace stressprim::runner {

class BenchmarkProgram {
 public:
  // A script that starts one counts too.
  static bool is_one(const std::string& executable);

  BenchmarkProgram(std::string executable, engine::Nanoseconds timeout)
      : executable_(std::move(executable)), timeout_(timeout) {}

  // In the program's order; a name may come twice. Throws BadInput.
  [[nodiscard]] std::vector<std::string> names(const std::string& filter) const;

  // One process, which runs every benchmark of this name. Throws Refusal if it crashes or hangs.
  [[nodiscard]] results::Report run(const std::string& name, const Slice& slice) const;

 private:
  [[nodiscard]] std::vector<std::string> listed_lines(const std::string& filter) const;

  std::string executable_;
  engine::Nanoseconds timeout_;
};

}  // namespace stressprim::runner
