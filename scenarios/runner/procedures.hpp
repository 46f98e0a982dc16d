// What the commands that run cases do. Each saves its report as it goes, and returns it. All throw BadInput before any
// case runs if they can, and Interrupted once they have saved what was finished.
#pragma once

#include <string>
#include <vector>

#include <stressprim/scenarios/runner/observer.hpp>
#include <stressprim/scenarios/runner/options.hpp>

namespace stressprim::runner {

struct RunOptions : Options {
  std::string baseline;
};
results::Report run(const RunOptions& options, Observer& observer);

results::Report stress(const Options& options, Observer& observer);

struct ExploreOptions : Options {
  std::vector<std::string> command;  // what follows `--`: a program and its arguments, or a primitive
  std::string schedules;
  std::string jobs;
  bool exhaustive = false;
  bool warm = false;
  std::string calls;
  bool keep_going = false;
  std::vector<std::string> ignored_races;
  std::vector<std::string> suppressions;
};
results::Report explore(const ExploreOptions& options, Observer& observer);

struct ContentionOptions : Options {
  std::vector<std::string> command;  // what follows `--`: a program and its arguments
  std::string accesses;
  std::string transfer_ns;
  std::string jobs;
};
results::Report contention(const ContentionOptions& options, Observer& observer);

// Of Options it takes only the plugins, the timeout and the output.
struct ReplayOptions : Options {
  std::string report;
  std::string only_case;
  std::string program;  // where the recorded program is now
};
// Under a debugger it does not return: the process becomes the explorer.
results::Report replay(const ReplayOptions& options, Observer& observer);

struct GateOptions : Options {
  std::string base;
  std::string head;
  std::string budget;
  std::string slice = "10ms";
  std::string filter;
  bool contention = false;
};
results::Report gate(const GateOptions& options, Observer& observer);

// The whole life of a child process of these, which is started as `stressprim serve`. Returns its exit code.
int serve_requests();

}  // namespace stressprim::runner
