// Suites: lists of selections, built in or in a JSON file. docs/cli.md has the format.
#pragma once

#include <string>
#include <vector>

#include <stressprim/scenarios/runner/selection_text.hpp>

namespace stressprim::runner {

// Throws BadInput or InputError, naming the file and the place.
std::vector<SelectionText> load_suite(const std::string& name_or_file);

}  // namespace stressprim::runner
