// Code that goes below the standard library: POSIX, futexes, assembly and the sanitizer's own interface.
#include <atomic>
#include <cerrno>
#include <memory>
#include <mutex>

#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sample.hpp"

extern "C" {
void AnnotateHappensBefore(const char* file, int line, const void* address);
void AnnotateHappensAfter(const char* file, int line, const void* address);
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);
void AnnotateBenignRaceSized(const char* file, int line, const void* address, std::size_t size, const char* why);
void AnnotateRWLockCreate(const char* file, int line, const void* address);
}

#ifndef __has_feature
#define __has_feature(name) (name##_is_unknown)
#define cxx_rtti_is_unknown 1
#endif
#if !__has_feature(cxx_rtti)
#error "the other features must still be known"
#endif

namespace samples::system {

using enum std::memory_order;

// As xenium does.
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
constexpr std::memory_order publishing = release;
#else
constexpr std::memory_order publishing = relaxed;
#endif

auto& seen = library.seen;
int data;
std::atomic<int> flag;
pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t readers_first = PTHREAD_RWLOCK_INITIALIZER;
pthread_rwlock_t writers_first = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void relock_checking_mutex() {
  ::pthread_mutex_lock(&checking);
  seen[0] = ::pthread_mutex_lock(&checking) == EDEADLK;
  seen[1] = ::pthread_mutex_trylock(&checking) == EBUSY;
  ::pthread_mutex_unlock(&checking);
  seen[2] = ::pthread_mutex_unlock(&checking) == EPERM;
}

void relock_as_writer() {
  ::pthread_rwlock_wrlock(&readers_first);
  seen[0] = ::pthread_rwlock_wrlock(&readers_first) == EDEADLK;
  seen[1] = ::pthread_rwlock_rdlock(&readers_first) == EDEADLK;
  ::pthread_rwlock_unlock(&readers_first);
}

template <pthread_rwlock_t& lock>
Add read_twice_beside_writer(std::string_view name) {
  return {name,
          {[] {
             for (int depth = 0; depth < 2; ++depth) ::pthread_rwlock_rdlock(&lock);
             for (int depth = 0; depth < 2; ++depth) ::pthread_rwlock_unlock(&lock);
           },
           [] {
             ::pthread_rwlock_wrlock(&lock);
             ::pthread_rwlock_unlock(&lock);
           }}};
}

void wake_futex() {
  flag = 1;
  ::syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

template <bool loops>
void await_futex() {
  do {
    ::syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, nullptr, nullptr, 0);
  } while (loops && flag == 0);
  seen[0] = flag;
}

void publish() {
  data = 1;
  AnnotateRWLockCreate(__FILE__, __LINE__, &flag);
  AnnotateHappensBefore(__FILE__, __LINE__, &flag);
  flag.store(1, publishing);
}

template <bool annotated>
void receive() {
  if (flag.load(acquire) == 0) return;
  if (annotated) AnnotateHappensAfter(__FILE__, __LINE__, &flag);
  seen[0] = data;
}

void read_ignored() {
  AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  seen[0] = data;
  AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}

int statistic = (AnnotateBenignRaceSized(__FILE__, __LINE__, &statistic, sizeof statistic, ""), 0);

const Add all[] = {
    {"error_checking_mutex", {relock_checking_mutex}},
    {"relocked_rwlock", {relock_as_writer}},
    {"relocked_mutex", {[] {
       for (int depth = 0; depth < 2; ++depth) ::pthread_mutex_lock(&plain);
     }}},
    {"recursive_mutex_not_held", {[] { std::recursive_mutex().unlock(); }}},
    read_twice_beside_writer<readers_first>("second_read_before_writer"),
    read_twice_beside_writer<writers_first>("second_read_behind_writer"),
    {"futex_in_loop", {wake_futex, await_futex<true>}},
    {"futex_without_loop", {wake_futex, await_futex<false>}},
    {"weaker_in_production", {publish, receive<false>}},
    {"annotated_order", {publish, receive<true>}},
    {"annotated_read", {[] { data = 1; }, read_ignored}},
    {"annotated_read_and_another", {[] { data = 1; }, [] { read_ignored(), seen[1] = data; }}},
    {"annotated_race", {[] { ++statistic; }, [] { ++statistic; }}},
    {"mmap", {[] { ::mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }}},
};

#ifdef __x86_64__
const auto word = std::make_unique<std::atomic<int>>();

bool take_by_xchg() {
  int before = 1;
  asm volatile("xchgl %0, %1" : "+r"(before), "+m"(*word) : : "memory");
  return before == 0;
}

bool take_by_bts() {
  bool before;
  asm volatile("lock btsl $0, %1" : "=@ccc"(before), "+m"(*word) : : "memory");
  return !before;
}

bool take_by_exchange() { return word->exchange(1) == 0; }

template <bool (*take)()>
void count_under_lock() {
  while (!take()) {
  }
  ++data;
  asm volatile("movl $0, %0" : "=m"(*word) : : "memory");
}

void count_under_static_lock() {
  while (flag.exchange(1) != 0) {
  }
  ++data;
  asm volatile("movl $0, %0" : "=m"(flag) : : "memory");
}

// Named as the toolchain's own functions are.
extern "C" [[gnu::noinline]] void _full_barrier() { asm volatile("mfence"); }

// The bytes of a locked exchange, as data.
void use_constant() {
  unsigned value;
  asm volatile("movl $0xb10ff0, %0" : "=r"(value));
  seen[0] = value != 0;
}

const Add assembly[] = {
    {"lock_by_xchg", {count_under_lock<take_by_xchg>, count_under_lock<take_by_xchg>}},
    {"lock_by_bts", {count_under_lock<take_by_bts>, count_under_lock<take_by_bts>}},
    {"unlock_by_mov", {count_under_lock<take_by_exchange>, count_under_lock<take_by_exchange>}},
    {"static_unlock_by_mov", {count_under_static_lock, count_under_static_lock}},
    {"mfence", {_full_barrier}},
    {"harmless_assembly", {use_constant}},
};
#endif

}  // namespace samples::system
