// Finds the reports that hold no failure only because they checked nothing, or not what was asked.
#pragma once

#include <string>

#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// Why the report must not pass, even where inconclusive results are allowed; empty if it may. A shard need only be
// complete: what it lacks may be in another, and the merged report is judged in full.
[[nodiscard]] std::string why_unchecked(const Report& report);

}  // namespace stressprim::results
