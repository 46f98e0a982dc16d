// Each command is a file with one function, and a row in main.cpp. The function declares its options, parses them and
// returns the exit code. BadInput and InputError become 2, and any other exception 5.
#pragma once

#include <stressprim/cli/commands/parser.hpp>
#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/runner/options.hpp>

namespace stressprim::cli {

int list_command(Parser& parser);
int run_command(Parser& parser);
int micro_command(Parser& parser);
int stress_command(Parser& parser);
int explore_command(Parser& parser);
int replay_command(Parser& parser);
int contention_command(Parser& parser);
int compare_command(Parser& parser);
int gate_command(Parser& parser);
int export_command(Parser& parser);
int merge_command(Parser& parser);

// What several commands share, in options.cpp.

// SELECTION and -o. Positionals that come before PRIMITIVE must be added first.
void add_selection_options(Parser& parser, runner::Options& options);
// --rate and --no-pin.
void add_measuring_options(Parser& parser, runner::Options& options);
// --threshold and --metric, which fill `text.gate`.
void add_metric_options(Parser& parser, runner::SelectionText& text);
void add_plugin_option(Parser& parser, std::vector<std::string>& plugins);
void add_allow_inconclusive_flag(Parser& parser, bool& allow);
void add_verbose_flag(Parser& parser, bool& verbose);

// The report's exit code. Throws BadInput in place of a pass that checked nothing, or not what was asked.
int checked_exit_code(const results::Report& report, bool allow_inconclusive = false);

}  // namespace stressprim::cli
