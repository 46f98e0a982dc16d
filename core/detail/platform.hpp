// Everything that depends on the processor or the kernel. STRESSPRIM_PORTABLE selects standard C++ throughout.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__SANITIZE_THREAD__)
#define STRESSPRIM_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define STRESSPRIM_THREAD_SANITIZER 1
#endif
#endif

#if defined(__SANITIZE_ADDRESS__)
#define STRESSPRIM_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STRESSPRIM_ADDRESS_SANITIZER 1
#endif
#endif

#if defined(__x86_64__) && !defined(STRESSPRIM_PORTABLE)
#define STRESSPRIM_X86 1
#endif

// Under `explore` and `contention` time is virtual, and only the system's clocks show it.
#if defined(STRESSPRIM_X86) && !defined(STRESSPRIM_EXPLORE) && !defined(STRESSPRIM_CONTENTION)
#define STRESSPRIM_RDTSC 1
#else
#include <chrono>
#endif

// ThreadSanitizer cannot see a membarrier.
#if defined(__linux__) && !defined(STRESSPRIM_PORTABLE) && !defined(STRESSPRIM_THREAD_SANITIZER)
#define STRESSPRIM_MEMBARRIER 1
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace stressprim::detail {

// Two lines, since processors fetch them in pairs.
inline constexpr std::size_t cache_line = 128;

// 2^64 over the golden ratio. Multiplying by it carries every bit into the top ones.
inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

// In checking builds batches and tables start tiny, so that short programs grow and free.
#if defined(STRESSPRIM_THREAD_SANITIZER) || defined(STRESSPRIM_ADDRESS_SANITIZER) || defined(STRESSPRIM_EXPLORE)
inline constexpr bool checking_build = true;
#else
inline constexpr bool checking_build = false;
#endif

// Whether a cache reuses its entries' memory. These two checkers find a late access by the freeing of its block.
#if defined(STRESSPRIM_ADDRESS_SANITIZER) || defined(STRESSPRIM_EXPLORE)
inline constexpr bool reuses_entries = false;
#else
inline constexpr bool reuses_entries = true;
#endif

// One step of a spin loop.
inline void cpu_relax() noexcept {
#ifdef STRESSPRIM_X86
  __builtin_ia32_pause();
#endif
}

inline void prefetch_for_write(const void* address) noexcept {
#ifdef STRESSPRIM_X86
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Bit n is set if byte n of the word, counted from the lowest, equals `byte`, which is not 0.
[[gnu::always_inline]] inline unsigned equal_bytes(std::uint64_t word, std::uint8_t byte) noexcept {
#ifdef STRESSPRIM_X86
  using Words = std::uint64_t __attribute__((vector_size(16)));
  using Bytes = char __attribute__((vector_size(16)));
  const Bytes equal = __builtin_bit_cast(Bytes, Words{word, 0}) == static_cast<char>(byte);
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(equal));
#else
  constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
  const std::uint64_t difference = word ^ (byte * std::uint64_t{0x0101010101010101});
  const std::uint64_t top_bits = ~(((difference & low_bits) + low_bits) | difference | low_bits);
  return static_cast<unsigned>((top_bits * 0x0002040810204081) >> 56);  // gathers the eight of them
#endif
}

// A cheap rising stamp in no particular unit, not ordered with the instructions around it.
inline std::uint64_t time_stamp() noexcept {
#ifdef STRESSPRIM_RDTSC
  return __builtin_ia32_rdtsc();
#else
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
#endif
}

// The same stamp, taken after earlier instructions have finished and before later ones start.
inline std::uint64_t ordered_time_stamp() noexcept {
#ifdef STRESSPRIM_X86
  asm volatile("lfence" : : : "memory");
  const std::uint64_t stamp = time_stamp();
  asm volatile("lfence" : : : "memory");
  return stamp;
#else
  return time_stamp();
#endif
}

// Not 0, and unlike that of any other live thread. Where it can, it reads a register: in a shared library, the address
// of a thread-local takes a call.
inline std::uintptr_t thread_identity() noexcept {
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)) && !defined(STRESSPRIM_PORTABLE) && \
    __has_builtin(__builtin_thread_pointer)
  return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
#else
  static constinit thread_local char marker = 0;
  return reinterpret_cast<std::uintptr_t>(&marker);
#endif
}

// Whether `process_barrier` may be used from now on.
inline bool enable_process_barrier() noexcept {
#ifdef STRESSPRIM_MEMBARRIER
  return ::syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
#else
  return false;
#endif
}

// A sequentially consistent fence on every thread of the process. False if the kernel refused.
[[nodiscard]] inline bool process_barrier() noexcept {
#ifdef STRESSPRIM_MEMBARRIER
  return ::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
#else
  return false;
#endif
}

}  // namespace stressprim::detail
