// The calls of a failure, for a person.
#pragma once

#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

// A column for each thread, with time running down. A call that is made inside another is indented.
std::string history_columns(const std::vector<results::Event>& events);

}  // namespace stressprim::cli
