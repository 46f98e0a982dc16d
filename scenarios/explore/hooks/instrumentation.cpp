// The calls that GCC and Clang emit under -fsanitize=thread.
#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

// The upper bits are hints for lock elision.
std::memory_order to_order(int order) { return static_cast<std::memory_order>(order & 0x7); }

[[gnu::always_inline]] inline void on_access(const void* address, std::size_t size, bool writes) {
  if (const Hook hook{Hook::instrumented}) hook->memory.plain_access(address, size, writes);
}

// Outside a schedule only one thread at a time is in the code under test, so there its atomics need not be atomic.

template <class T>
[[gnu::always_inline]] inline T on_load(T* address, int order) {
  const LoopHook hook{Hook::instrumented};
  return hook ? static_cast<T>(hook->memory.load(address, sizeof(T), to_order(order))) : *address;
}

template <class T>
[[gnu::always_inline]] inline void on_store(T* address, T value, int order) {
  if (const LoopHook hook{Hook::instrumented}) return hook->memory.store(address, sizeof(T), value, to_order(order));
  *address = value;
}

template <class T>
[[gnu::always_inline]] inline T on_update(T* address, T operand, int order, Update update) {
  const LoopHook hook{Hook::instrumented};
  if (hook) return static_cast<T>(hook->memory.update(address, sizeof(T), update, operand, to_order(order)));
  return std::exchange(*address, static_cast<T>(combine(update, *address, operand)));
}

template <class T>
[[gnu::always_inline]] inline bool on_exchange(T* address, T* expected, T desired, int success, int failure,
                                               bool weak) {
  Memory::Exchange exchange{*expected, desired, to_order(success), to_order(failure), weak};
  if (const LoopHook hook{Hook::instrumented}) {
    if (hook->memory.compare_exchange(address, sizeof(T), exchange)) return true;
    *expected = static_cast<T>(exchange.expected);
    return false;
  }
  const bool equal = *address == *expected;
  *(equal ? address : expected) = equal ? desired : *address;
  return equal;
}

// Clang makes the same call for a weak exchange as for a strong one.
inline void note_unmarked_exchange() {
  if (observer != nullptr && observer->execution.guide() != nullptr)
    observer->execution.outcome().limits |= Limit::unmarked_exchange;
}

}  // namespace

#define STRESSPRIM_ACCESS_HOOKS(size)                                                  \
  void __tsan_read##size(void* address) { on_access(address, size, false); }           \
  void __tsan_write##size(void* address) { on_access(address, size, true); }           \
  void __tsan_unaligned_read##size(void* address) { on_access(address, size, false); } \
  void __tsan_unaligned_write##size(void* address) { on_access(address, size, true); }

#define STRESSPRIM_UPDATE_HOOK(bits, T, name, update)              \
  T __tsan_atomic##bits##_##name(T* address, T value, int order) { \
    return on_update(address, value, order, Update::update);       \
  }

#define STRESSPRIM_ATOMIC_HOOKS(bits, T)                                                                          \
  T __tsan_atomic##bits##_load(T* address, int order) { return on_load(address, order); }                         \
  void __tsan_atomic##bits##_store(T* address, T value, int order) { on_store(address, value, order); }           \
  STRESSPRIM_UPDATE_HOOK(bits, T, exchange, exchange)                                                             \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_add, add)                                                                 \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_sub, subtract)                                                            \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_and, bit_and)                                                             \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_or, bit_or)                                                               \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_xor, bit_xor)                                                             \
  STRESSPRIM_UPDATE_HOOK(bits, T, fetch_nand, bit_nand)                                                           \
  int __tsan_atomic##bits##_compare_exchange_strong(T* address, T* expected, T value, int success, int failure) { \
    return on_exchange(address, expected, value, success, failure, false);                                        \
  }                                                                                                               \
  int __tsan_atomic##bits##_compare_exchange_weak(T* address, T* expected, T value, int success, int failure) {   \
    return on_exchange(address, expected, value, success, failure, true);                                         \
  }                                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(T* address, T expected, T value, int success, int failure) {       \
    note_unmarked_exchange();                                                                                     \
    on_exchange(address, &expected, value, success, failure, false);                                              \
    return expected;                                                                                              \
  }

extern "C" {

void __tsan_init() {
  if (loader != nullptr) loader->note_instrumented();
  if (enter_program != nullptr) enter_program();
}

void __tsan_func_entry(void* return_pc) {
  if (observer == nullptr) return;
  observer->execution.novelty().visit(reinterpret_cast<std::uintptr_t>(return_pc));
  if (observer->execution.detail() == Detail::none) return;
  const Hook hook{};
  hook->execution.enter_function(reinterpret_cast<std::uintptr_t>(return_pc));
}

void __tsan_func_exit() {
  if (observer != nullptr && observer->execution.detail() != Detail::none) observer->execution.leave_function();
}

STRESSPRIM_ACCESS_HOOKS(1)
STRESSPRIM_ACCESS_HOOKS(2)
STRESSPRIM_ACCESS_HOOKS(4)
STRESSPRIM_ACCESS_HOOKS(8)
STRESSPRIM_ACCESS_HOOKS(16)

void __tsan_read_range(void* address, std::size_t size) { on_access(address, size, false); }
void __tsan_write_range(void* address, std::size_t size) { on_access(address, size, true); }
void __tsan_vptr_read(void** address) { on_access(address, sizeof *address, false); }
// A destructor first stores the table that is there already, which harms no reader.
void __tsan_vptr_update(void** address, void* table) { on_access(address, sizeof *address, *address != table); }

STRESSPRIM_ATOMIC_HOOKS(8, std::uint8_t)
STRESSPRIM_ATOMIC_HOOKS(16, std::uint16_t)
STRESSPRIM_ATOMIC_HOOKS(32, std::uint32_t)
STRESSPRIM_ATOMIC_HOOKS(64, std::uint64_t)
STRESSPRIM_ATOMIC_HOOKS(128, Word)

void __tsan_atomic_thread_fence(int order) {
  if (const LoopHook hook{Hook::instrumented}) hook->memory.fence(to_order(order));
}

void __tsan_atomic_signal_fence(int order) {
  if (to_order(order) == std::memory_order_relaxed) return;
  if (const Hook hook{Hook::instrumented}) hook->memory.signal_fence();
}

}  // extern "C"
}  // namespace stressprim::explore
