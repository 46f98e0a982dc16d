// The results of `run`, for a person.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

// One group: a row for each implementation and kind of operation, then any warnings.
std::string group_table(const std::string& label, const std::vector<results::Case>& group, std::FILE* stream);

// What the marks in those tables mean, and how many cases ended in each way.
std::string run_summary(const results::Report& report, std::FILE*);

}  // namespace stressprim::cli
