// Results as the terminal shows them. `screen` is the stream that the text is for, which decides its colours.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

// A group of `run`: the speed of each implementation, then its latencies, then any warnings.
std::string group_table(const std::string& label, const std::vector<results::Case>& group, std::FILE* screen);
// What the marks in those tables mean, and how many cases ended in each way.
std::string run_summary(const results::Report& report, std::FILE*);

// For `compare` and `gate`: each case with a row for each metric, worst first, and the tally.
std::string comparison_table(const results::Report& report, std::FILE* screen);

// For `contention`: a case with its hottest lines and locks, and at the end a table of all the cases.
std::string contention_text(const results::Case& result, bool verbose, std::FILE* screen);
std::string contention_summary(const results::Report& report, std::FILE* screen);

std::string stress_text(const results::Case& result, bool verbose, std::FILE* screen);
// A column for each thread, with time running down. A call that is made inside another is indented. If the columns do
// not fit `width` even when wrapped, each row names its thread instead.
std::string history_columns(const std::vector<results::Event>& events, std::size_t width);

}  // namespace stressprim::cli
