// The results of `compare` and `gate`, for a person.
#pragma once

#include <cstdio>
#include <string>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

// A row for each metric of each case, worst first, and the tally.
std::string comparison_table(const results::Report& report, std::FILE* screen);

}  // namespace stressprim::cli
