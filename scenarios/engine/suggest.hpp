// The error for a mistyped name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/detail/errors.hpp>

namespace stressprim::engine {

// "unknown scenario 'hti'; did you mean 'hit'? The choices are: hit, churn"
BadInput unknown_name(std::string_view what, std::string_view name, std::vector<std::string> known);

}  // namespace stressprim::engine
