// What a simulation found, in a report's words.
#pragma once

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/explore/runtime/outcome.hpp>
#include <stressprim/scenarios/symbols/symbols.hpp>

namespace stressprim::explore {

// The counters, the hot lines and locks, and the ceiling. `operations` is 0 if they are not known.
void add_figures(results::Case& result, const Outcome& outcome, symbols::Symbols& symbols, const SimulationPlan& plan,
                 std::uint64_t operations);

}  // namespace stressprim::explore
