// What `explore` and `replay` print.
#pragma once

#include <cstdio>
#include <string>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

std::string explored_text(const results::Case& explored, std::FILE* screen);

// Says what no pass covers, if anything passed.
std::string explored_summary(const results::Report& report, std::FILE*);

}  // namespace stressprim::cli
