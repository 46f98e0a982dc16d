// What all hooks share. hooks/exports.list names the ones that a twin can reach, and cmake/stressprim_twin.cmake those
// that only a twin reaches, as __wrap_NAME.
#pragma once

#include <ctime>

#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {

// Opens a hook: true if the caller is code under test. The runtime's own calls to libraries then pass through.
class Hook : private ObserverScope {
 public:
  // Inlined, so that the return address is that of the hook.
  [[gnu::always_inline]] Hook() : ObserverScope(nullptr) {
    if (outer_ != nullptr) outer_->execution.stand_at(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
  }

  explicit operator bool() const { return outer_ != nullptr; }
  Runtime* operator->() const { return outer_; }
  Runtime& operator*() const { return *outer_; }
};

// The definition that a hook hides.
void* next_definition(const char* name);

#define STRESSPRIM_REAL(name)                                                           \
  ([] {                                                                                 \
    static const auto real = reinterpret_cast<decltype(&name)>(next_definition(#name)); \
    return real;                                                                        \
  }())

// Saturates, since "for ever" is often spelt as the largest time there is.
inline VirtualTime to_virtual_time(const timespec& time, VirtualTime from = 0) {
  constexpr VirtualTime latest_second = no_deadline / one_second / 2;
  if (time.tv_sec > latest_second - from / one_second) return no_deadline;
  return from + std::max<VirtualTime>(time.tv_sec, 0) * one_second + time.tv_nsec;
}

}  // namespace stressprim::explore
