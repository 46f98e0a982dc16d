// Runs a program that is not ours to its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::runner {

struct CommandResult {
  std::optional<int> status;  // as `waitpid` gives it; nothing if the time ran out
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return status == 0; }
  // The last lines of both.
  [[nodiscard]] std::string last_words() const;
};

struct Surroundings {
  std::vector<std::string> settings;  // added to its environment
  int first_cpu = -1;                 // where it starts, without being bound to it
};

// Whatever it started is ended with it. Throws BadInput if it cannot be
// started, and Interrupted.
CommandResult run_command(std::vector<std::string> words, engine::Nanoseconds timeout, const Surroundings& around = {});

}  // namespace stressprim::runner
