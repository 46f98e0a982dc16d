// What concerns the process or the world outside it: exiting, forking, signals, mappings and waiting on descriptors.
// Test frameworks import many of these and seldom call them, so it is the call that is refused. A program may do as it
// likes until it starts a thread.
#include <csignal>
#include <cstdlib>

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {
namespace {

[[gnu::always_inline]] inline void refuse_call(const char* what) {
  if (const Hook hook{}; hook && !hook->execution.is_starting()) hook->execution.refuse(not_modelled_call(what));
  if (loader != nullptr && is_own(caller())) loader->refuse_loading(not_modelled_call(what));
}

// What another thread or process sends through a descriptor may keep a read waiting, and orders memory unseen.
[[gnu::always_inline]] inline void refuse_unless_file(const std::string_view call, int descriptor) {
  struct stat status{};
  const Hook hook;
  if (!hook || hook->execution.is_starting() || ::fstat(descriptor, &status) != 0) return;
  if (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode) || S_ISDIR(status.st_mode)) return;
  const char* kind = S_ISSOCK(status.st_mode)   ? "a socket"
                     : S_ISFIFO(status.st_mode) ? "a pipe"
                                                : "an event descriptor";
  hook->execution.refuse(not_modelled_call(std::string(call) + " on " + kind));
}

// A twin's mappings could not be put back. A program's cost it a fresh process for the next schedule.
[[gnu::always_inline]] inline void change_mapping(const char* call, void* address = nullptr, std::size_t size = 0) {
  if (!is_own(caller())) return;
  if (Runtime::instance().execution.simulation() != nullptr) return;
  if (!Runtime::instance().runs_program()) return refuse_call(call);
  const Hook hook;
  hook->changed_mappings = true;
  hook->memory.forget({static_cast<std::byte*>(address), size});
}

// The runtime keeps the signals that it needs, such as those of a crash.
[[gnu::always_inline]] inline bool may_handle(int signal) {
  if (!is_own(caller())) return true;
  if (!Runtime::instance().runs_program()) refuse_call("sigaction");
  if (signal > 0 && signal <= 64) Runtime::instance().changed_signals |= std::uint64_t{1} << (signal - 1);
  return signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE && signal != SIGILL && signal != SIGABRT &&
         signal != SIGSYS && signal != stuck_signal;
}

[[gnu::always_inline]] inline void end_if_program(int status) {
  const Hook hook;
  if (hook && hook->runs_program()) hook->end_program(status);
}

}  // namespace

extern "C" {

void _exit(int status) {
  end_if_program(status);
  STRESSPRIM_REAL(_exit)(status);
  __builtin_unreachable();
}

void _Exit(int status) noexcept { _exit(status); }

pid_t fork() noexcept {
  refuse_call("fork");
  const bool by_program = observer != nullptr;
  const pid_t child = STRESSPRIM_REAL(fork)();
  if (child == 0 && by_program) note_forked();
  return child;
}

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* former) noexcept {
  return STRESSPRIM_REAL(sigaction)(signal, may_handle(signal) ? wanted : nullptr, former);
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  return may_handle(number) ? STRESSPRIM_REAL(signal)(number, handler) : SIG_DFL;
}

// Tests set one to end a hang, which the explorer finds by itself. But a handler might have got the program going
// again.
unsigned alarm(unsigned seconds) noexcept {
  const Hook hook;
  if (!hook) return STRESSPRIM_REAL(alarm)(seconds);
  struct sigaction action{};
  ::sigaction(SIGALRM, nullptr, &action);
  hook->execution.await_alarm(seconds != 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN);
  return 0;
}

void* mmap(void* address, std::size_t size, int access, int flags, int descriptor, off_t offset) noexcept {
  change_mapping("mmap");
  return STRESSPRIM_REAL(mmap)(address, size, access, flags, descriptor, offset);
}

void* mmap64(void* address, std::size_t size, int access, int flags, int descriptor, off_t offset) noexcept {
  change_mapping("mmap");
  return STRESSPRIM_REAL(mmap)(address, size, access, flags, descriptor, offset);
}

int munmap(void* address, std::size_t size) noexcept {
  change_mapping("munmap", address, size);
  return STRESSPRIM_REAL(munmap)(address, size);
}

int mprotect(void* address, std::size_t size, int access) noexcept {
  change_mapping("mprotect");
  return STRESSPRIM_REAL(mprotect)(address, size, access);
}

ssize_t read(int descriptor, void* buffer, std::size_t size) {
  refuse_unless_file("read", descriptor);
  const ssize_t result = STRESSPRIM_REAL(read)(descriptor, buffer, size);
  note_hidden_change(buffer);
  if (result > 0) note_write(buffer, static_cast<std::size_t>(result));
  return result;
}

ssize_t readv(int descriptor, const iovec* parts, int count) {
  refuse_unless_file("readv", descriptor);
  return STRESSPRIM_REAL(readv)(descriptor, parts, count);
}

// Under another name, since the C library's headers differ on how they are declared. None takes more than six words.
#define STRESSPRIM_REFUSED_HOOK(name)                                             \
  long refused_##name(long a, long b, long c, long d, long e, long f) asm(#name); \
  long refused_##name(long a, long b, long c, long d, long e, long f) {           \
    refuse_call(#name);                                                           \
    return STRESSPRIM_REAL_SYMBOL(refused_##name, #name)(a, b, c, d, e, f);       \
  }
STRESSPRIM_REFUSED_HOOK(accept)
STRESSPRIM_REFUSED_HOOK(accept4)
STRESSPRIM_REFUSED_HOOK(connect)
STRESSPRIM_REFUSED_HOOK(recv)
STRESSPRIM_REFUSED_HOOK(recvfrom)
STRESSPRIM_REFUSED_HOOK(recvmsg)
STRESSPRIM_REFUSED_HOOK(recvmmsg)
STRESSPRIM_REFUSED_HOOK(poll)
STRESSPRIM_REFUSED_HOOK(ppoll)
STRESSPRIM_REFUSED_HOOK(select)
STRESSPRIM_REFUSED_HOOK(pselect)
STRESSPRIM_REFUSED_HOOK(epoll_wait)
STRESSPRIM_REFUSED_HOOK(epoll_pwait)
STRESSPRIM_REFUSED_HOOK(eventfd_read)
STRESSPRIM_REFUSED_HOOK(pause)
STRESSPRIM_REFUSED_HOOK(sigwait)
STRESSPRIM_REFUSED_HOOK(sigwaitinfo)
STRESSPRIM_REFUSED_HOOK(sigtimedwait)
STRESSPRIM_REFUSED_HOOK(sigsuspend)
STRESSPRIM_REFUSED_HOOK(setitimer)
STRESSPRIM_REFUSED_HOOK(timer_settime)
STRESSPRIM_REFUSED_HOOK(pthread_kill)
STRESSPRIM_REFUSED_HOOK(pthread_sigqueue)
STRESSPRIM_REFUSED_HOOK(pthread_cancel)
STRESSPRIM_REFUSED_HOOK(tgkill)
STRESSPRIM_REFUSED_HOOK(swapcontext)

}  // extern "C"
}  // namespace stressprim::explore
