#include "support/failing_allocation.hpp"

namespace stressprim::test {
namespace {

thread_local std::size_t allocations = 0;
thread_local std::size_t failing_at = 0;

bool next_allocation_fails() noexcept { return ++allocations == failing_at; }

}  // namespace

FailingAllocation::FailingAllocation(std::size_t ordinal) noexcept { failing_at = allocations + ordinal; }
FailingAllocation::~FailingAllocation() { failing_at = 0; }
bool FailingAllocation::fired() const noexcept { return allocations >= failing_at; }

std::size_t allocation_count() noexcept { return allocations; }

// The linker's --wrap sends the program's calls here. Replacing the operators instead would clash with a sanitizer's.
#define STRESSPRIM_WRAP_NEW(symbol, parameters, arguments, refusal) \
  extern "C" void* __real_##symbol parameters;                      \
  extern "C" void* __wrap_##symbol parameters {                     \
    if (next_allocation_fails()) refusal;                           \
    return __real_##symbol arguments;                               \
  }

#define STRESSPRIM_WRAP_EVERY_FORM(prefix)                                                                       \
  STRESSPRIM_WRAP_NEW(prefix, (std::size_t size), (size), throw std::bad_alloc())                                \
  STRESSPRIM_WRAP_NEW(prefix##St11align_val_t, (std::size_t size, std::align_val_t align), (size, align),        \
                      throw std::bad_alloc())                                                                    \
  STRESSPRIM_WRAP_NEW(prefix##RKSt9nothrow_t, (std::size_t size, const std::nothrow_t& tag), (size, tag),        \
                      return nullptr)                                                                            \
  STRESSPRIM_WRAP_NEW(prefix##St11align_val_tRKSt9nothrow_t,                                                     \
                      (std::size_t size, std::align_val_t align, const std::nothrow_t& tag), (size, align, tag), \
                      return nullptr)

STRESSPRIM_WRAP_EVERY_FORM(_Znwm)  // operator new
STRESSPRIM_WRAP_EVERY_FORM(_Znam)  // operator new[]

}  // namespace stressprim::test
