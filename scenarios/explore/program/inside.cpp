// The runtime's part inside a program, where it stands in for ThreadSanitizer's.
//
// The program runs once as far as its first thread. That process then only forks workers. A worker runs a schedule,
// puts its memory back and runs the next, until one changes the mappings. If a schedule is about to change anything
// outside the process, its worker is dropped, and the first process runs that schedule as its only one.
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <alloca.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/hooks/hook.hpp>
#include <stressprim/scenarios/explore/program/confinement.hpp>
#include <stressprim/scenarios/explore/program/own_imports.hpp>
#include <stressprim/scenarios/explore/program/snapshot.hpp>
#include <stressprim/scenarios/explore/program/wire.hpp>

namespace stressprim::explore {
namespace {

Mode mode = Mode::one_schedule;
bool is_forked_child = false;
pid_t first_process = 0;  // in a worker, which stands in for that
int quick_exit_status = 0;
struct stat launchers_output{};

// What a worker leaves for the process that forked it.
struct WorkerEnd {
  bool is_orderly = false;
  bool explorer_is_gone = false;
  bool needs_own_process = false;
  std::size_t carriers = 0;
};
WorkerEnd* worker_end = nullptr;

void announce() {
  Reply reply{.process = static_cast<pid_t>(::syscall(SYS_getpid))};
  Wire::send(wire_descriptor, reply);
}

void answer(Outcome& outcome, const Order& order, bool is_last) {
  const bool completed = outcome.ending == Ending::completed;
  if (!completed) ::fflush_unlocked(stdout);
  if (order.plan.detail != Detail::steps && Runtime::instance().execution.simulation() == nullptr) outcome.trace = {};
  Reply reply{.outcome = std::move(outcome), .is_last = is_last};
  if (order.wants_files || !completed || !reply.outcome.races.empty()) reply.files = symbols::loaded_files();
  Wire::send(wire_descriptor, reply);
}

// As the program would have, for one that has nobody to report to.
[[noreturn]] void end_for_real(const Outcome& outcome) {
  if (outcome.ending == Ending::completed || outcome.fault.signal < 0) ::_exit(-outcome.fault.signal);
  if (!outcome.fault.kind.empty())
    std::fprintf(stderr, "stressprim: %s: %s\n", outcome.fault.kind.c_str(), outcome.fault.message.c_str());
  if (mode == Mode::under_debugger) ::_exit(1);
  const int signal = outcome.fault.signal != 0 ? outcome.fault.signal : SIGABRT;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::abort();
}

[[noreturn]] void run_one_schedule(Runtime& runtime) {
  Order order;
  if (!is_forked_child && !Wire::receive(wire_descriptor, order)) ::_exit(0);
  const bool reports = !is_forked_child && mode != Mode::under_debugger;
  if (!runtime.execution.has_ended()) {
    if (reports) announce();
    if (is_forked_child) static_cast<void>(::write(children_descriptor, "", 1) == 1);
    runtime.resume(order.plan);
  }
  if (!reports) end_for_real(runtime.execution.outcome());
  answer(runtime.execution.outcome(), order, true);
  ::_exit(0);
}

[[noreturn]] void give_up_worker(int = 0) {
  observer = nullptr;
  worker_end->needs_own_process = true;
  ::_exit(0);
}

[[noreturn]] void work(Runtime& runtime, const SavedFiles& files, WorkerEnd& end) {
  announce();
  first_process = ::getppid();
  sigset_t trap;
  ::sigemptyset(&trap);
  ::sigaddset(&trap, SIGSYS);
  ::sigprocmask(SIG_UNBLOCK, &trap, nullptr);
  std::signal(SIGSYS, give_up_worker);
  const SavedSignals signals;
  std::vector<Bytes> in_use = runtime.carriers().storage();
  in_use.push_back(runtime.heap.used());
  const std::size_t carriers = runtime.carriers().count();
  const SavedMemory memory(in_use);
  const bool is_confined = confine_to_restorable_calls();
  for (;; signals.restore(runtime.changed_signals), memory.restore()) {
    if (Order order; Wire::receive(wire_descriptor, order)) {
      if (!is_confined) give_up_worker();
      files.restore();
      answer(runtime.resume(order.plan), order, false);
    } else {
      end.explorer_is_gone = true;
      break;
    }
    end.carriers = runtime.carriers().count();
    if (runtime.changed_mappings || end.carriers != carriers || !memory.can_restore()) break;
  }
  end.is_orderly = true;
  ::_exit(0);
}

// Without room to grow into, the C heap would change the mappings in every schedule.
void make_room() {
  constexpr int heap_room = 512 << 20;
  ::mallopt(M_TOP_PAD, heap_room);
  void* volatile block = std::malloc(::mallinfo2().keepcost + 1);
  std::free(block);
}

[[noreturn]] void serve(Runtime& runtime) {
  const SavedFiles files;
  void* shared = ::mmap(nullptr, sizeof(WorkerEnd), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  WorkerEnd& end = *(worker_end = new (shared) WorkerEnd{.carriers = main_actor + 1});
  runtime.changed_mappings = false;
  runtime.changed_signals = 0;
  make_room();
  while (!end.explorer_is_gone) {
    runtime.carriers().reserve(end.carriers);
    end.is_orderly = false;
    const pid_t parent = ::getpid();
    // The C library's fork would run the program's handlers, and forget the threads whose storage the actors borrow.
    const auto worker = static_cast<pid_t>(::syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    if (worker == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (::getppid() != parent) ::syscall(SYS_exit_group, 1);
      work(runtime, files, end);
    }
    int status = 0;
    while (worker > 0 && ::waitpid(worker, &status, 0) < 0 && errno == EINTR) {
    }
    if (end.needs_own_process || (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS)) {
      files.restore();
      Reply reply{.needs_own_process = true};
      Wire::send(wire_descriptor, reply);
      run_one_schedule(runtime);
    }
    // The explorer learns of any other end from that of this process.
    if (WIFSIGNALED(status)) end_for_real({.ending = Ending::failed, .fault = {.signal = WTERMSIG(status)}});
    if (!end.is_orderly) ::_exit(WEXITSTATUS(status));
  }
  ::_exit(0);
}

// A worker may write to these two, so they must not have become the program's own files.
bool prints_to_launcher() {
  return std::ranges::all_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [](int descriptor) {
    struct stat now{};
    return ::fstat(descriptor, &now) == 0 && now.st_dev == launchers_output.st_dev &&
           now.st_ino == launchers_output.st_ino;
  });
}

void drive_program() {
  Runtime& runtime = Runtime::instance();
  const bool can_serve = mode == Mode::many_schedules && !is_forked_child && !runtime.execution.has_ended() &&
                         runtime.carriers().survive_fork() && !has_shared_memory() && prints_to_launcher();
  can_serve ? serve(runtime) : run_one_schedule(runtime);
}

// Likewise the main stack.
[[gnu::noinline]] void grow_stack() {
  [[maybe_unused]] volatile char room[1 << 20];
  room[0] = 0;
}

void simulate_if_asked(Runtime& runtime) {
  const char* setting = std::getenv(simulation_variable);
  if (setting == nullptr) return;
  SimulationPlan plan;
  std::sscanf(setting, "%" SCNu64 " %u %" SCNu64 " %" SCNu64, &plan.seed, &plan.cores, &plan.steps,
              &plan.transfer_time);
  ::unsetenv(simulation_variable);
  runtime.cpus = plan.cores;
  runtime.simulate_program(plan);
}

using Main = int (*)(int, char**, char**);
Main programs_main = nullptr;

// Which of main's variables share a line would otherwise depend on the environment's size, and on chance.
int call_main_on_aligned_stack(int count, char** arguments, char** environment) {
  constexpr std::uintptr_t page = 4096;
  void* volatile gap = alloca(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) % page + page);
  const int status = programs_main(count, arguments, environment);
  return gap != nullptr ? status : 0;
}

}  // namespace

extern "C" int __libc_start_main(Main main, int count, char** arguments, void* a, void* b, void* c, void* d) {
  const bool simulates =
      observer != nullptr ? observer->execution.simulation() != nullptr : std::getenv(simulation_variable) != nullptr;
  programs_main = main;
  return STRESSPRIM_REAL(__libc_start_main)(simulates ? call_main_on_aligned_stack : main, count, arguments, a, b, c,
                                            d);
}

extern "C" pid_t getpid() noexcept { return first_process != 0 ? first_process : STRESSPRIM_REAL(getpid)(); }

// The program's handlers run first, and then ours.
extern "C" void quick_exit(int status) noexcept {
  quick_exit_status = status;
  STRESSPRIM_REAL(quick_exit)(status);
  __builtin_unreachable();
}

void note_forked() {
  is_forked_child = true;
  ::close(wire_descriptor);
}

// GCC's first call comes before the C library has been set up, and another follows.
void enter_program() {
  const char* setting = environ != nullptr ? std::getenv(mode_variable) : nullptr;
  if (setting == nullptr || observer != nullptr) return;
  rebind_own_imports();
  mode = static_cast<Mode>(setting[0] - '0');
  const auto detail = static_cast<Detail>(setting[1] - '0');
  // Programs that it starts run as they always do.
  const char* preloaded = setting + 2;
  *preloaded != '\0' ? ::setenv("LD_PRELOAD", preloaded, 1) : ::unsetenv("LD_PRELOAD");
  ::unsetenv(mode_variable);
  for (const int descriptor : {wire_descriptor, children_descriptor}) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  ::fstat(STDOUT_FILENO, &launchers_output);
  if (mode != Mode::under_debugger) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    pollfd explorer{wire_descriptor, 0, 0};
    if (::poll(&explorer, 1, 0) > 0) ::syscall(SYS_exit_group, 1);  // it died before the line above
  }

  // One arena that only grows is all in one mapping.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  grow_stack();
  Heap::capacity = Heap::large_capacity;
  Heap::fresh_byte = 0;
  ::on_exit(
      [](int status, void*) {
        if (const Hook hook{}) {
          std::fflush(nullptr);
          hook->end_program(status);
        }
      },
      nullptr);
  std::at_quick_exit([] { ::_exit(quick_exit_status); });
  Runtime& runtime = Runtime::instance();
  if (mode == Mode::under_debugger) runtime.execution.trap_on_failure();
  // Under a debugger there is no such file.
  const int sharing = mode == Mode::under_debugger ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* coverage = ::mmap(reinterpret_cast<void*>(coverage_area), sizeof(Coverage), PROT_READ | PROT_WRITE, sharing,
                          coverage_descriptor, 0);
  if (coverage == MAP_FAILED) throw engine::HarnessError("the explorer could not reserve memory; raise ulimit -v");
  if (mode != Mode::under_debugger) ::close(coverage_descriptor);
  // A pool's size would otherwise depend on the machine, and so would its schedules.
  runtime.cpus = 4;
  runtime.adopt_program(drive_program, detail, *static_cast<Coverage*>(coverage));
  const ObserverScope unobserved(nullptr);
  simulate_if_asked(runtime);
}

}  // namespace stressprim::explore
