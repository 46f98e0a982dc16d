// The options and the table that `compare` and `gate` share.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <stressprim/cli/commands.hpp>
#include <stressprim/cli/selection_text.hpp>
#include <stressprim/results/metric.hpp>

namespace stressprim::cli {

// Declares --threshold and --metric, which fill `text.gate`.
void add_metric_options(CLI::App& app, SelectionText& text);

void add_allow_inconclusive_flag(CLI::App& app, bool& allow);

// Throughput first, then the others that the selection names. Throws BadInput.
std::vector<results::Metric> metrics_of(const SelectionText& text);

// The report's exit code. Throws BadInput in place of a pass that checked nothing, or not what was asked.
int checked_exit_code(const results::Report& report, bool allow_inconclusive);

// A row for each metric of each case, worst first, and the tally.
std::string comparison_table(const results::Report& report, std::FILE* screen);

}  // namespace stressprim::cli
