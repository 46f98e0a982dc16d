// The words for what `contention` found, which the terminal and the exporters share.
#pragma once

#include <string>

#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// Without its places and its remedy.
std::string describe(const HotLine& line);
// The file, the line and the function.
std::string describe(const Place& place);

}  // namespace stressprim::results
