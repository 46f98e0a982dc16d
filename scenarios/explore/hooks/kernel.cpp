// Time, yielding, futexes and membarrier.
#include <cerrno>
#include <climits>
#include <cstdarg>

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

using SystemArguments = std::array<long, 6>;

constexpr long microsecond = 1000;

timespec read_clock(Execution& execution) {
  const VirtualTime now = execution.read_clock();
  return {now / one_second, now % one_second};
}

int sleep_until(Execution& execution, VirtualTime deadline) {
  execution.block({Action::sleep}, deadline);
  return 0;
}

int sleep_for(Execution& execution, const timespec& span) {
  return sleep_until(execution, to_virtual_time(span, execution.now()));
}

std::string not_modelled(const std::string& what) { return "it uses " + what + ", which the explorer does not model"; }

[[noreturn]] void refuse_system_call(Runtime& runtime, const std::string& what) {
  runtime.execution.refuse(not_modelled(what));
}

// Test frameworks import these and seldom call them, so it is the call that is refused.
int refuse_call(const char* function) {
  if (const Hook hook{}) refuse_system_call(*hook, function);
  if (loader != nullptr) loader->refuse_loading(not_modelled(function));
  errno = ENOSYS;
  return -1;
}

long model_futex(Runtime& runtime, const SystemArguments& arguments) {
  auto* address = reinterpret_cast<void*>(arguments[0]);
  const int operation = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const bool has_mask = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
  if (has_mask && static_cast<std::uint32_t>(arguments[5]) != FUTEX_BITSET_MATCH_ANY) {
    refuse_system_call(runtime, "a futex with a bit mask");
  }
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) return runtime.locks.futex_wake(address, value);
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) {
    refuse_system_call(runtime, "futex operation " + std::to_string(operation));
  }
  const auto* timeout = reinterpret_cast<const timespec*>(arguments[3]);
  const VirtualTime origin = operation == FUTEX_WAIT ? runtime.execution.now() : 0;
  const int error =
      runtime.locks.futex_wait(address, value, timeout != nullptr ? to_virtual_time(*timeout, origin) : no_deadline);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

long model_membarrier(Runtime& runtime, int command) {
  constexpr int barriers = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED;
  constexpr int registrations = MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED | MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED;
  if (command == MEMBARRIER_CMD_QUERY) return barriers | registrations;
  if ((command & (barriers | registrations)) == 0) {
    refuse_system_call(runtime, "membarrier command " + std::to_string(command));
  }
  if ((command & barriers) != 0) runtime.memory.process_barrier();
  return 0;
}

// Real identities differ from one process to the next, and code that hashes them would not replay.
int identity(const Runtime& runtime) { return 1 + runtime.execution.current(); }

}  // namespace

extern "C" {

long syscall(long number, ...) noexcept {
  SystemArguments arguments;
  std::va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  if (const Hook hook{}) {
    if (number == SYS_futex) return model_futex(*hook, arguments);
    if (number == SYS_membarrier) return model_membarrier(*hook, static_cast<int>(arguments[0]));
    if (number == SYS_gettid) return identity(*hook);
    refuse_system_call(*hook, "system call " + std::to_string(number));
  }
  // Not a guarded static: a contended guard waits by calling this function.
  static constinit std::atomic<long (*)(long, ...)> real = nullptr;
  if (real == nullptr) real = reinterpret_cast<long (*)(long, ...)>(next_definition("syscall"));
  return real.load()(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

int sched_yield() noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(sched_yield)();
  hook->execution.yield();
  return 0;
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(clock_gettime)(clock, time);
  *time = read_clock(hook->execution);
  return 0;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(gettimeofday)(time, zone);
  const timespec now = read_clock(hook->execution);
  *time = {now.tv_sec, now.tv_nsec / microsecond};
  return 0;
}

int nanosleep(const timespec* span, timespec* left) {
  const Hook hook;
  return hook ? sleep_for(hook->execution, *span) : STRESSPRIM_REAL(nanosleep)(span, left);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(clock_nanosleep)(clock, flags, time, left);
  if ((flags & TIMER_ABSTIME) == 0) return sleep_for(hook->execution, *time);
  return sleep_until(hook->execution, to_virtual_time(*time));
}

int __wrap_usleep(useconds_t span) {
  const Hook hook;
  return hook ? sleep_for(hook->execution, {0, span * microsecond}) : ::usleep(span);
}

unsigned __wrap_sleep(unsigned seconds) {
  const Hook hook;
  return hook ? static_cast<unsigned>(sleep_for(hook->execution, {seconds, 0})) : ::sleep(seconds);
}

// A thread may be on another CPU at each look. Two are enough to tell them apart, and fit any array of one for each.
int __wrap_sched_getcpu() {
  const Hook hook;
  if (!hook) return ::sched_getcpu();
  static const auto cpus = static_cast<unsigned>(std::min(::get_nprocs(), 2));
  hook->execution.pause();
  const unsigned cpu = hook->execution.choose(Choice::any, cpus);
  hook->execution.did({Action::read_clock}, false);
  return static_cast<int>(cpu);
}

int __wrap_fork() { return refuse_call("fork"); }
int __wrap_pipe() { return refuse_call("pipe"); }
int __wrap_sigaction() { return refuse_call("sigaction"); }
std::intptr_t __wrap_mmap() { return refuse_call("mmap"); }

pid_t __wrap_gettid() { return observer != nullptr ? identity(*observer) : ::gettid(); }
pthread_t __wrap_pthread_self() {
  return observer != nullptr ? static_cast<pthread_t>(identity(*observer)) : ::pthread_self();
}

}  // extern "C"
}  // namespace stressprim::explore
