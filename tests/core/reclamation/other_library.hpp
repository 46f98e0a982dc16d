#pragma once

#include <stressprim/core/detail/reclamation.hpp>

namespace stressprim::test {

[[gnu::visibility("default")]] detail::Domain& domain_of_other_library();
[[gnu::visibility("default")]] detail::ReadGuard guard_from_other_library(const detail::Reclaimer& reclaimer);

}  // namespace stressprim::test
