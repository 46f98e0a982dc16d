// A user's program, and the tests in it.
#pragma once

#include <string>
#include <vector>

#include <stressprim/scenarios/runner/explore/target.hpp>
#include <stressprim/scenarios/runner/options.hpp>

namespace stressprim::runner {

// The absolute path of what a shell would run for `name`. Throws BadInput with the remedy.
std::string find_executable(const std::string& name);

// `command` is PROGRAM and its arguments, to be run in the current directory. Throws BadInput.
Invocation invocation_of(const std::vector<std::string>& command);

struct ProgramTest {
  std::string name;  // unique; empty for a program without a test framework
  Invocation invocation;
};

struct ProgramTests {
  std::vector<ProgramTest> tests;
  std::vector<std::string> warnings;
};

// What names the test in a report, such as "program/schedules/my_tests/Pool.Grows".
engine::CaseSpec test_case(const ProgramTest& test, const std::string& scenario, std::uint64_t seed);

// Throws BadInput for any option that selects a primitive or its workloads, and for any of `others` that was given.
void refuse_selection(const Options& options, const std::string& program,
                      std::vector<std::pair<const char*, bool>> others = {});

// Asks the explorer. Throws BadInput if the program cannot be explored, or has no test that its arguments select.
ProgramTests list_tests(const Invocation& invocation, engine::Nanoseconds timeout);

}  // namespace stressprim::runner
