// Link with stressprim_test_support.
#pragma once

#include <cstddef>
#include <new>

namespace stressprim::test {

// While it lives, this thread's `ordinal`-th call of any `operator new` fails, once; 1 is the next call. Only calls
// compiled into the test program count, not those made inside a shared library. Keep assertions, which allocate,
// outside its scope.
class FailingAllocation {
 public:
  explicit FailingAllocation(std::size_t ordinal) noexcept;
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;
  ~FailingAllocation();

  // Whether that allocation has been reached.
  bool fired() const noexcept;
};

// Runs `action` with its `ordinal`-th allocation failing and absorbs the `std::bad_alloc`. False if it made fewer
// allocations than that, so `for (k = 1; fail_allocation(k, action); ++k) check();` tries every one.
template <class Action>
bool fail_allocation(std::size_t ordinal, Action&& action) {
  const FailingAllocation failing(ordinal);
  try {
    action();
  } catch (const std::bad_alloc&) {
    if (!failing.fired()) throw;
  }
  return failing.fired();
}

// How many times this thread has called `operator new`.
std::size_t allocation_count() noexcept;

}  // namespace stressprim::test
