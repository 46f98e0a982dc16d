// The build and the machine, for a report.
#pragma once

#include <stressprim/results/report.hpp>

namespace stressprim::cli {

results::Context describe_context();

}  // namespace stressprim::cli
