// Reasons to doubt a measurement. Each warning gives a cause and something to try.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/engine/catalog.hpp>

namespace stressprim::runner {

// About a summarised case that passed, once it has its ratio.
std::vector<std::string> case_warnings(const results::Case& measured, std::uint64_t turns_missed);

// About how the code of an implementation was compiled.
std::vector<std::string> build_warnings(const engine::Module& module);

}  // namespace stressprim::runner
