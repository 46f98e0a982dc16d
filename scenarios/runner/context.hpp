// The build and the machine, for a report.
#pragma once

#include <stressprim/results/report/report.hpp>

namespace stressprim::runner {

results::Context describe_context();

}  // namespace stressprim::runner
