// POSIX threads, and their keys. The code knows a thread by a handle of ours, so nothing may hand that to the C
// library.
#include <cerrno>
#include <csignal>
#include <cstring>

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

// The C library has fewer than this.
constexpr pthread_key_t first_key = 1 << 16;

// Outside a schedule the main actor stands in for the calling thread.
void*& key_value(pthread_key_t key) {
  const ActorId actor = observer != nullptr ? observer->execution.current() : main_actor;
  const ObserverScope unobserved(nullptr);
  return Runtime::instance().thread_exit.value(actor, key - first_key);
}

// Every std::thread has one routine, and tells what it runs by the virtual table of its argument.
std::uintptr_t kind_of_thread(void* (*routine)(void*), void* argument) {
  const auto address = reinterpret_cast<std::uintptr_t>(routine);
  static const auto standard_library = reinterpret_cast<std::uintptr_t>(next_definition("_ZNSt6thread4joinEv"));
  constexpr std::uintptr_t nearby = 1 << 12;
  const bool is_standard = address - standard_library + nearby < 2 * nearby;
  return is_standard ? static_cast<std::uintptr_t>(read_word(argument, sizeof address)) : address;
}

pthread_t real_thread(pthread_t thread) { return observer != nullptr ? STRESSPRIM_REAL(pthread_self)() : thread; }

}  // namespace

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  if (const Hook hook{}) {
    int state = PTHREAD_CREATE_JOINABLE;
    std::size_t stack = 0;
    if (attributes != nullptr) {
      ::pthread_attr_getdetachstate(attributes, &state);
      ::pthread_attr_getstacksize(attributes, &stack);
    }
    Threads::Thread wanted{routine, argument, state == PTHREAD_CREATE_DETACHED, stack > stack_size};
    std::fegetenv(&wanted.floating_point);
    *thread = hook->start_thread(wanted, kind_of_thread(routine, argument));
    return 0;
  }
  if (loader != nullptr) {
    loader->refuse_loading("it starts a thread; start it on first use, or with the object");
    return 0;  // the case is refused as soon as loading ends
  }
  return STRESSPRIM_REAL(pthread_create)(thread, attributes, routine, argument);
}

int pthread_join(pthread_t thread, void** result) {
  if (const Hook hook{}) return hook->threads.join(thread, result, no_deadline);
  return STRESSPRIM_REAL(pthread_join)(thread, result);
}

int pthread_tryjoin_np(pthread_t thread, void** result) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(pthread_tryjoin_np)(thread, result);
  const int error = hook->threads.join(thread, result, at_once);
  return error == ETIMEDOUT ? EBUSY : error;
}

int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* time) {
  if (const Hook hook{}) return hook->threads.join(thread, result, until(time));
  return STRESSPRIM_REAL(pthread_timedjoin_np)(thread, result, time);
}

int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock, const timespec* time) {
  if (const Hook hook{}) return hook->threads.join(thread, result, until(time));
  return STRESSPRIM_REAL(pthread_clockjoin_np)(thread, result, clock, time);
}

int pthread_detach(pthread_t thread) noexcept {
  if (const Hook hook{}) return hook->threads.detach(thread);
  return STRESSPRIM_REAL(pthread_detach)(thread);
}

void pthread_exit(void* result) {
  if (const Hook hook{}) {
    hook->threads.current().result = result;
    if (hook->threads.current().routine == nullptr) {
      if (!hook->runs_program())
        hook->execution.refuse(not_modelled_call("pthread_exit on a thread that it did not start"));
      hook->end_thread();
    }
  }
  STRESSPRIM_REAL(pthread_exit)(result);
  __builtin_unreachable();
}

pthread_t pthread_self() noexcept {
  return observer != nullptr && is_own(caller()) ? observer->threads.self() : STRESSPRIM_REAL(pthread_self)();
}

pid_t gettid() noexcept {
  const Hook hook{Hook::own};
  return hook ? hook->thread_id() : STRESSPRIM_REAL(gettid)();
}

// These tune real threads, and all actors share one.
#define STRESSPRIM_IGNORED_HOOK(name, parameters, arguments) \
  int name parameters noexcept { return observer != nullptr ? 0 : STRESSPRIM_REAL(name) arguments; }
STRESSPRIM_IGNORED_HOOK(pthread_setaffinity_np, (pthread_t thread, std::size_t size, const cpu_set_t* cpus),
                        (thread, size, cpus))
STRESSPRIM_IGNORED_HOOK(pthread_setschedparam, (pthread_t thread, int policy, const sched_param* given),
                        (thread, policy, given))
STRESSPRIM_IGNORED_HOOK(pthread_setschedprio, (pthread_t thread, int priority), (thread, priority))
STRESSPRIM_IGNORED_HOOK(sched_setaffinity, (pid_t thread, std::size_t size, const cpu_set_t* cpus),
                        (thread, size, cpus))
STRESSPRIM_IGNORED_HOOK(sigaltstack, (const stack_t* wanted, stack_t* former), (wanted, former))

// A thread that blocks SIGPIPE wants an error from `write`. It then stays blocked for all, and no other signal matters.
int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* former) noexcept {
  if (observer == nullptr) return STRESSPRIM_REAL(pthread_sigmask)(how, wanted, former);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  if (wanted != nullptr && how != SIG_UNBLOCK && ::sigismember(wanted, SIGPIPE) == 1) ::sigaddset(&blocked, SIGPIPE);
  return STRESSPRIM_REAL(pthread_sigmask)(SIG_BLOCK, &blocked, former);
}

int pthread_setname_np(pthread_t thread, const char* name) noexcept {
  const Hook hook;
  Threads::Thread* started = hook ? hook->threads.find(thread) : nullptr;
  if (started == nullptr) return STRESSPRIM_REAL(pthread_setname_np)(hook ? ::pthread_self() : thread, name);
  if (std::strlen(name) >= started->name.size()) return ERANGE;
  std::copy_n(name, std::strlen(name) + 1, started->name.begin());
  return 0;
}

int pthread_getname_np(pthread_t thread, char* name, std::size_t size) noexcept {
  const Threads::Thread* started = observer != nullptr ? observer->threads.find(thread) : nullptr;
  if (started == nullptr || size < started->name.size())
    return STRESSPRIM_REAL(pthread_getname_np)(real_thread(thread), name, size);
  std::ranges::copy(started->name, name);
  return 0;
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t* attributes) noexcept {
  return STRESSPRIM_REAL(pthread_getattr_np)(real_thread(thread), attributes);
}

int pthread_getschedparam(pthread_t thread, int* policy, sched_param* found) noexcept {
  return STRESSPRIM_REAL(pthread_getschedparam)(real_thread(thread), policy, found);
}

int pthread_getaffinity_np(pthread_t thread, std::size_t size, cpu_set_t* cpus) noexcept {
  if (observer != nullptr && observer->cpus != 0) return ::sched_getaffinity(0, size, cpus);
  return STRESSPRIM_REAL(pthread_getaffinity_np)(real_thread(thread), size, cpus);
}

int pthread_getcpuclockid(pthread_t thread, clockid_t* clock) noexcept {
  return STRESSPRIM_REAL(pthread_getcpuclockid)(real_thread(thread), clock);
}

int pthread_key_create(pthread_key_t* key, ThreadExit::Destructor destructor) noexcept {
  if (!is_own(caller())) return STRESSPRIM_REAL(pthread_key_create)(key, destructor);
  const ObserverScope unobserved(nullptr);
  *key = first_key + Runtime::instance().thread_exit.create_key(destructor);
  return 0;
}

int pthread_key_delete(pthread_key_t key) noexcept {
  if (key < first_key) return STRESSPRIM_REAL(pthread_key_delete)(key);
  Runtime::instance().thread_exit.delete_key(key - first_key);
  return 0;
}

void* pthread_getspecific(pthread_key_t key) noexcept {
  return key < first_key ? STRESSPRIM_REAL(pthread_getspecific)(key) : key_value(key);
}

int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (key < first_key) return STRESSPRIM_REAL(pthread_setspecific)(key, value);
  key_value(key) = const_cast<void*>(value);
  note_hidden_change(&key_value(key));
  return 0;
}

}  // extern "C"
}  // namespace stressprim::explore
