// The result of one `stress` case, for a person.
#pragma once

#include <cstdio>
#include <string>

#include <stressprim/cli/stress_request.hpp>

namespace stressprim::cli {

std::string stress_text(const Stressed& stressed, std::FILE* stream);

}  // namespace stressprim::cli
