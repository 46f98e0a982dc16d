// Makes allocations fail, by replacing operator new in the program that links this. It costs the others one test of a
// thread-local word.
#pragma once

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::check {

// ThreadSanitizer's operator new cannot be replaced.
#ifdef STRESSPRIM_THREAD_SANITIZER
inline constexpr bool can_fail_allocations = false;
#else
inline constexpr bool can_fail_allocations = true;
#endif

// Makes this thread's nth allocation from now throw, or none for 0. Returns what was left of the last such count.
int arm_allocation_failure(int nth) noexcept;

}  // namespace stressprim::check
