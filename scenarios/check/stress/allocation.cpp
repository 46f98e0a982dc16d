#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

#include <stressprim/scenarios/check/stress/allocation.hpp>

namespace stressprim::check {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local int allocations_until_failure = 0;

template <class Allocate>
void* allocate_or_throw(Allocate allocate) {
  if (allocations_until_failure != 0 && --allocations_until_failure == 0) throw std::bad_alloc();
  while (true) {
    if (void* memory = allocate()) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

}  // namespace

int arm_allocation_failure(int nth) noexcept { return std::exchange(allocations_until_failure, nth); }

}  // namespace stressprim::check

using stressprim::check::allocate_or_throw;

#if defined(STRESSPRIM_ADDRESS_SANITIZER)

// The sanitizer's non-throwing forms do the work, so it still knows which delete each block needs.
void* operator new(std::size_t size) {
  return allocate_or_throw([=] { return operator new(size, std::nothrow); });
}
void* operator new[](std::size_t size) {
  return allocate_or_throw([=] { return operator new[](size, std::nothrow); });
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_or_throw([=] { return operator new(size, alignment, std::nothrow); });
}
void* operator new[](std::size_t size, std::align_val_t alignment) {
  return allocate_or_throw([=] { return operator new[](size, alignment, std::nothrow); });
}

#elif !defined(STRESSPRIM_THREAD_SANITIZER)

// The standard library's other forms of new call these two, and its deletes call free.
void* operator new(std::size_t size) {
  return allocate_or_throw([=] { return std::malloc(std::max<std::size_t>(size, 1)); });
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_or_throw([=] {
    void* memory = nullptr;
    const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
    return ::posix_memalign(&memory, boundary, std::max<std::size_t>(size, 1)) == 0 ? memory : nullptr;
  });
}

#endif
