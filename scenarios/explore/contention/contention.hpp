// Simulates a workload or a whole program on many cores. Each gives a case with its figures but without its names. A
// process may call only one of them, once.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/engine/selection.hpp>
#include <stressprim/scenarios/explore/program/launcher.hpp>

namespace stressprim::explore {

// The instrumented builds of the module that has the built-in scenarios, and of the one with the case's workload.
struct InstrumentedModules {
  std::filesystem::path primitives;
  std::filesystem::path workload;
};

results::Case simulate_workload(const InstrumentedModules& modules, const engine::CaseSpec& spec,
                                const SimulationPlan& plan, const std::function<void(bool)>& watch);

results::Case simulate_program(const Command& command, const SimulationPlan& plan, std::chrono::nanoseconds timeout,
                               const std::function<void(bool)>& watch);

}  // namespace stressprim::explore
