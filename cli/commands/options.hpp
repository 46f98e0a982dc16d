// Declares the options that several commands have.
#pragma once

#include <string>
#include <vector>

#include <stressprim/cli/commands/commands.hpp>
#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/runner/options.hpp>

namespace stressprim::cli {

// The options of a command that may end inconclusive.
template <class Options>
struct Judged : Options {
  bool allow_inconclusive = false;
};

// A check for CLI11: an unset shell variable must not quietly select the default.
std::string is_given(const std::string& value);

// Declares SELECTION and -o. Positionals that come before PRIMITIVE must be declared first.
void add_selection_options(CLI::App& app, runner::Options& options);

// An option that takes a list with commas and may be repeated.
void add_list_option(CLI::App& app, const std::string& name, std::vector<std::string>& items, const std::string& help);

void add_plugin_option(CLI::App& app, std::vector<std::string>& plugins);

// Declares --threshold and --metric, which fill `text.gate`.
void add_metric_options(CLI::App& app, runner::SelectionText& text);

void add_allow_inconclusive_flag(CLI::App& app, bool& allow);

// The report's exit code. Throws BadInput in place of a pass that checked nothing, or not what was asked.
int checked_exit_code(const results::Report& report, bool allow_inconclusive);

}  // namespace stressprim::cli
