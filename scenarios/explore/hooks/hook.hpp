// What all hooks share. exports.map names the ones that code under test can reach.
#pragma once

#include <ctime>

#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {

[[gnu::always_inline]] inline std::uintptr_t caller() {
  return reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
}

// Opens a hook: true if the thread is running code under test. The runtime's own calls to libraries then pass through.
class Hook : private ObserverScope {
 public:
  enum Callers {
    any,
    own,           // beside a twin, other libraries are left alone, since their state outlives a schedule
    instrumented,  // the compiler made the call; nothing needs checking until a program has started a thread
  };

  // Inlined, so that the return address is that of the hook.
  [[gnu::always_inline]] explicit Hook(Callers callers = any) : ObserverScope(nullptr), runtime_(outer_) {
    if (runtime_ == nullptr) return;
    runtime_->execution.novelty().visit(caller());
    if ((callers == own && !runtime_->image().holds(caller())) ||
        (callers == instrumented && runtime_->execution.is_starting())) {
      runtime_ = nullptr;
    } else {
      runtime_->execution.stand_at(caller(), callers == instrumented);
    }
  }

  explicit operator bool() const { return runtime_ != nullptr; }
  Runtime* operator->() const { return runtime_; }
  Runtime& operator*() const { return *runtime_; }

 private:
  Runtime* runtime_;
};

// Opens a hook that a loop may wait in. Its frame then starts with every register that its caller can have left a value
// in, so that a Guide can tell whether the loop is where it was.
class LoopHook : public Hook {
 public:
  [[gnu::always_inline]] explicit LoopHook(Callers callers = any) : Hook(callers) {
#ifdef __x86_64__
    constexpr std::size_t saved_bytes = 5 * sizeof(void*);
    __builtin_unwind_init();
    if (*this)
      (*this)->execution.set_registers(static_cast<const std::byte*>(__builtin_frame_address(0)) - saved_bytes);
#endif
  }
};

// For an access that a library makes on its caller's behalf.
[[gnu::always_inline]] inline void note_access(const void* address, std::size_t size, bool writes) {
  if (observer == nullptr || observer->execution.is_starting()) return;
  if (const Hook hook{Hook::own}) hook->memory.plain_access(address, size, writes);
}
[[gnu::always_inline]] inline void note_read(const void* address, std::size_t size) {
  note_access(address, size, false);
}
[[gnu::always_inline]] inline void note_write(const void* address, std::size_t size) {
  note_access(address, size, true);
}

// A library has changed state of its own, so a loop that calls it is not where it was.
inline void note_hidden_change(const void* state, unsigned limits = 0) {
  if (Guide* guide = observer != nullptr ? observer->execution.guide() : nullptr) {
    guide->note_change(state);
    observer->execution.outcome().limits |= limits;
  }
}

// Whether `address` is in the code under test, and that is running or being loaded.
inline bool is_own(std::uintptr_t address) {
  const Runtime* runtime = observer != nullptr ? observer : loader;
  return runtime != nullptr && runtime->image().holds(address);
}

inline std::string not_modelled_call(const std::string& what) {
  return "it calls " + what + ", which the explorer does not model";
}

// Defined where the runtime is loaded into a program: the first instrumented code is about to run.
[[gnu::weak]] void enter_program();
// Likewise: this process is a child that the program has forked.
[[gnu::weak]] void note_forked();

// The definition that a hook hides.
void* next_definition(const char* name);

// The runtime is compiled without guards for statics, since those are hooks too.
#define STRESSPRIM_REAL_SYMBOL(hook, symbol)                                             \
  ([] {                                                                                  \
    static const auto real = reinterpret_cast<decltype(&hook)>(next_definition(symbol)); \
    return real;                                                                         \
  }())
#define STRESSPRIM_REAL(name) STRESSPRIM_REAL_SYMBOL(name, #name)

// Saturates, since "for ever" is often spelt as the largest time there is.
inline VirtualTime to_virtual_time(const timespec& time, VirtualTime from = 0) {
  constexpr VirtualTime latest_second = no_deadline / one_second / 2;
  if (time.tv_sec > latest_second - from / one_second) return no_deadline;
  return from + std::max<VirtualTime>(time.tv_sec, 0) * one_second + time.tv_nsec;
}

// For a timeout that POSIX gives as a moment.
inline VirtualTime until(const timespec* time) { return std::max(to_virtual_time(*time), at_once + 1); }

}  // namespace stressprim::explore
