// The result of one `stress` case, for a person.
#pragma once

#include <cstdio>
#include <string>

#include <stressprim/results/report/report.hpp>

namespace stressprim::cli {

std::string stress_text(const results::Case& result, std::FILE* stream);

}  // namespace stressprim::cli
