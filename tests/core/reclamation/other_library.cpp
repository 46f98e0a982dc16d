#include "other_library.hpp"

namespace stressprim::test {

detail::Domain& domain_of_other_library() { return detail::Domain::local(); }
detail::ReadGuard guard_from_other_library(const detail::Reclaimer& reclaimer) { return reclaimer.guard(); }

}  // namespace stressprim::test
