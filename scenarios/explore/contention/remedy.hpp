// What to do about a hot line, where that is plain.
#pragma once

#include <string>
#include <vector>

#include <stressprim/scenarios/explore/contention/touch_names.hpp>

namespace stressprim::explore {

// `touches` are by falling transfers. Empty if nothing is plain.
std::string remedy_for(const Transfers& transfers, const std::vector<NamedTouch>& touches, TouchNames& names);

}  // namespace stressprim::explore
