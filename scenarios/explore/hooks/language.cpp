// What the language runtime does for the twin: initialising once, ending threads and sharing exceptions.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include <cxxabi.h>
#include <execinfo.h>
#include <pthread.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

constexpr pthread_once_t once_done = 2;  // as glibc marks it

class OnceLock {
 public:
  OnceLock(Locks& locks, const void* flag) : locks_(locks), flag_(flag) { locks_.lock(flag_, Hold::exclusive); }
  OnceLock(const OnceLock&) = delete;
  OnceLock& operator=(const OnceLock&) = delete;
  ~OnceLock() { locks_.unlock(flag_); }

 private:
  Locks& locks_;
  const void* flag_;
};

// Keys are the explorer's at all times; outside a schedule the main actor stands in for the calling thread.
void*& key_value(pthread_key_t key) {
  const ActorId actor = observer != nullptr ? observer->execution.current() : main_actor;
  const ObserverScope unobserved(nullptr);
  return Runtime::instance().thread_exit.value(actor, key);
}

// libstdc++.so counts an exception's owners where we cannot see it. Whoever lets go last must come after the others.
void let_go_of_exception(Runtime& runtime, const std::exception_ptr& owner) {
  void* exception;
  std::memcpy(&exception, static_cast<const void*>(&owner), sizeof exception);
  if (exception == nullptr) return;
  runtime.locks.acquire_unseen(exception);
  runtime.locks.release_unseen(exception);
}

// The standard library throws on behalf of its caller, as in `at`.
void stand_at_thrower(Runtime& runtime) {
  std::array<void*, 16> callers{};
  ::backtrace(callers.data(), callers.size());
  const auto pc_of = [](void* caller) { return reinterpret_cast<std::uintptr_t>(caller); };
  const auto in_twin = std::ranges::find_if(callers, [&](void* pc) { return runtime.image().has_code_at(pc_of(pc)); });
  if (in_twin != callers.end()) runtime.execution.stand_at(pc_of(*in_twin));
}

}  // namespace

extern "C" {

// Callers that find the work done only acquire, so they are not ordered with each other.
int __wrap_pthread_once(pthread_once_t* flag, void (*initialise)()) {
  const Hook hook;
  if (!hook) return ::pthread_once(flag, initialise);
  if (hook->memory.load(flag, sizeof *flag, std::memory_order_acquire) == once_done) return 0;
  const OnceLock lock(hook->locks, flag);
  if (*flag == once_done) return 0;
  {
    const ObserverScope observed(&*hook);
    initialise();
  }
  hook->memory.store(flag, sizeof *flag, once_done, std::memory_order_release);
  return 0;
}

// The compiler's own code loads the guard's first byte with acquire.
int __wrap___cxa_guard_acquire(abi::__guard* guard) {
  const Hook hook;
  if (!hook) return abi::__cxa_guard_acquire(guard);
  hook->locks.lock(guard, Hold::exclusive);
  if (read_word(guard, 1) == 0) return 1;
  hook->locks.unlock(guard);
  return 0;
}

void __wrap___cxa_guard_release(abi::__guard* guard) {
  const Hook hook;
  if (!hook) return abi::__cxa_guard_release(guard);
  hook->memory.store(guard, 1, 1, std::memory_order_release);
  hook->locks.unlock(guard);
}

void __wrap___cxa_guard_abort(abi::__guard* guard) {
  const Hook hook;
  if (!hook) return abi::__cxa_guard_abort(guard);
  hook->locks.unlock(guard);
}

// The twin's statics are put back rather than destroyed.
int __wrap___cxa_atexit(ThreadExit::Destructor, void*, void*) { return 0; }

int __wrap___cxa_thread_atexit(ThreadExit::Destructor destructor, void* object, void*) {
  if (const Hook hook{}) hook->thread_exit.at_exit(hook->execution.current(), {destructor, object});
  return 0;
}

int __wrap_pthread_key_create(pthread_key_t* key, ThreadExit::Destructor destructor) {
  const ObserverScope unobserved(nullptr);
  *key = Runtime::instance().thread_exit.create_key(destructor);
  return 0;
}

int __wrap_pthread_key_delete(pthread_key_t key) {
  Runtime::instance().thread_exit.delete_key(key);
  return 0;
}

void* __wrap_pthread_getspecific(pthread_key_t key) { return key_value(key); }

int __wrap_pthread_setspecific(pthread_key_t key, void* value) {
  key_value(key) = value;
  return 0;
}

// The real one would print in every schedule that is tried while shrinking.
[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line, const char*) {
  if (const Hook hook{}) hook->execution.fail_here("crash", "assertion `" + std::string(condition) + "` failed");
  std::fprintf(stderr, "%s:%u: assertion `%s` failed\n", file, line, condition);
  std::abort();
}

[[noreturn]] void throw_exception(void* exception, void* type, void (*destructor)(void*)) asm("__cxa_throw");
void throw_exception(void* exception, void* type, void (*destructor)(void*)) {
  decltype(&throw_exception) real = nullptr;
  {
    const Hook hook;
    static const auto found = reinterpret_cast<decltype(real)>(next_definition("__cxa_throw"));
    real = found;
    if (hook && hook->execution.tracing()) {
      stand_at_thrower(*hook);
      hook->note_throw();
    }
  }
  real(exception, type, destructor);
  __builtin_unreachable();
}

void __wrap___cxa_end_catch() {
  if (const Hook hook{}) let_go_of_exception(*hook, std::current_exception());
  abi::__cxa_end_catch();
}

// std::exception_ptr::_M_release
#define STRESSPRIM_RELEASE_EXCEPTION "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv"
void release_exception(std::exception_ptr* owner) asm(STRESSPRIM_RELEASE_EXCEPTION);
void release_exception(std::exception_ptr* owner) {
  static const auto real =
      reinterpret_cast<decltype(&release_exception)>(next_definition(STRESSPRIM_RELEASE_EXCEPTION));
  if (const Hook hook{}) let_go_of_exception(*hook, *owner);
  real(owner);
}

}  // extern "C"
}  // namespace stressprim::explore
