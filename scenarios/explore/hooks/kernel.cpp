// Time, yielding, futexes, membarrier, and what else a thread asks of the kernel about the machine.
#include <cerrno>
#include <climits>
#include <cstdarg>

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

using SystemArguments = std::array<long, 6>;

constexpr long microsecond = 1000;

// Threads have no clocks of their own. Those that the C library makes for them are negative.
timespec read_clock(Execution& execution, clockid_t clock = CLOCK_REALTIME) {
  VirtualTime now = execution.read_clock();
  if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) now = execution.cpu_time();
  return {now / one_second, now % one_second};
}

int sleep_until(Execution& execution, VirtualTime deadline) {
  const VirtualTime start = execution.now();
  execution.sleep(deadline);
  if (Simulation* simulation = execution.simulation()) simulation->slept(execution.now() - start);
  return 0;
}

int sleep_for(Execution& execution, const timespec& span) {
  return sleep_until(execution, to_virtual_time(span, execution.now()));
}

[[noreturn]] void refuse_system_call(Runtime& runtime, const std::string& what) {
  runtime.execution.refuse("it uses " + what + ", which the explorer does not model");
}

// The same in every process, so that a schedule replays.
std::uint64_t draw_entropy(Runtime& runtime) {
  const ObserverScope observed(&runtime);
  note_hidden_change(nullptr, Limit::random_numbers);
  return runtime.entropy.next();
}

ssize_t fill_with_entropy(Runtime& runtime, void* buffer, std::size_t size) {
  for (std::byte& byte : Bytes(static_cast<std::byte*>(buffer), size))
    byte = static_cast<std::byte>(draw_entropy(runtime));
  return static_cast<ssize_t>(size);
}

int told_cpus() {
  const Runtime* runtime = observer != nullptr ? observer : loader;
  return runtime != nullptr ? static_cast<int>(runtime->cpus) : 0;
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
    if (number == SYS_gettid) return hook->thread_id();
    if (number == SYS_getrandom)
      return fill_with_entropy(*hook, reinterpret_cast<void*>(arguments[0]), static_cast<std::size_t>(arguments[1]));
    if (!hook->execution.is_starting()) refuse_system_call(*hook, "system call " + std::to_string(number));
  }
  return STRESSPRIM_REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                                  arguments[5]);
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
  *time = read_clock(hook->execution, clock);
  return 0;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(gettimeofday)(time, zone);
  const timespec now = read_clock(hook->execution);
  *time = {now.tv_sec, now.tv_nsec / microsecond};
  return 0;
}

int timespec_get(timespec* time, int base) noexcept { return ::clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0; }

time_t time(time_t* result) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(time)(result);
  const time_t now = read_clock(hook->execution).tv_sec;
  return result != nullptr ? *result = now : now;
}

clock_t clock() noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(clock)();
  return to_virtual_time(read_clock(hook->execution, CLOCK_PROCESS_CPUTIME_ID)) / microsecond;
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

int usleep(useconds_t span) {
  const Hook hook;
  return hook ? sleep_for(hook->execution, {0, span * microsecond}) : STRESSPRIM_REAL(usleep)(span);
}

unsigned sleep(unsigned seconds) {
  const Hook hook;
  return hook ? static_cast<unsigned>(sleep_for(hook->execution, {seconds, 0})) : STRESSPRIM_REAL(sleep)(seconds);
}

// A thread may be on another CPU at each look. Two are enough to tell them apart, and fit any array of one for each.
int sched_getcpu() noexcept {
  const Hook hook{Hook::own};
  if (!hook) return STRESSPRIM_REAL(sched_getcpu)();
  if (hook->execution.simulation() != nullptr)
    return std::max(hook->execution.thread_of(hook->execution.current()), 0) % static_cast<int>(hook->cpus);
  static const auto cpus = static_cast<unsigned>(hook->runs_program() ? 2 : std::min(::get_nprocs(), 2));
  hook->execution.pause();
  const unsigned cpu = hook->execution.choose(Choice::any, cpus);
  hook->execution.did({Action::read_clock}, false);
  return static_cast<int>(cpu);
}

int sched_getaffinity(pid_t thread, std::size_t size, cpu_set_t* cpus) noexcept {
  if (told_cpus() == 0) return STRESSPRIM_REAL(sched_getaffinity)(thread, size, cpus);
  CPU_ZERO_S(size, cpus);
  for (int cpu = 0; cpu < told_cpus(); ++cpu) CPU_SET_S(cpu, size, cpus);
  return 0;
}

int get_nprocs() noexcept { return told_cpus() != 0 ? told_cpus() : STRESSPRIM_REAL(get_nprocs)(); }

long sysconf(int name) noexcept {
  const bool counts_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return counts_cpus && told_cpus() != 0 ? told_cpus() : STRESSPRIM_REAL(sysconf)(name);
}

ssize_t getrandom(void* buffer, std::size_t size, unsigned flags) {
  if (const Hook hook{}) return fill_with_entropy(*hook, buffer, size);
  return STRESSPRIM_REAL(getrandom)(buffer, size, flags);
}

int getentropy(void* buffer, std::size_t size) {
  if (const Hook hook{}) return fill_with_entropy(*hook, buffer, size) < 0 ? -1 : 0;
  return STRESSPRIM_REAL(getentropy)(buffer, size);
}

// std::random_device::operator()
#define STRESSPRIM_RANDOM_DEVICE "_ZNSt13random_device9_M_getvalEv"
unsigned draw_from_device(void* device) asm(STRESSPRIM_RANDOM_DEVICE);
unsigned draw_from_device(void* device) {
  if (const Hook hook{}) return static_cast<unsigned>(draw_entropy(*hook));
  return STRESSPRIM_REAL_SYMBOL(draw_from_device, STRESSPRIM_RANDOM_DEVICE)(device);
}

}  // extern "C"
}  // namespace stressprim::explore
