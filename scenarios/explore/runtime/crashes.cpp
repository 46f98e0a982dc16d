// A crash ends the schedule and not the process, so it can be shrunk like any other failure.
#include <cstring>
#include <exception>

#include <ucontext.h>

#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {
namespace {

// One past the interrupted instruction, like a return address.
std::uintptr_t interrupted_pc([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]) + 1;
#elif defined(__aarch64__)
  return context.uc_mcontext.pc + 1;
#else
  return 0;
#endif
}

}  // namespace

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

void give_signal_stack() {
  constexpr std::size_t size = std::size_t{256} << 10;
  const stack_t stack{.ss_sp = reserve_memory(signal_stack_area, size), .ss_flags = 0, .ss_size = size};
  ::sigaltstack(&stack, nullptr);
}

void Runtime::catch_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, stuck_signal})
    ::sigaction(signal, &action, nullptr);
  std::set_terminate(on_terminate);
  // The unwinder's first use takes steps of its own, which must not depend on who makes it.
  void* caller = nullptr;
  ::backtrace(&caller, 1);
}

void Runtime::on_signal(int signal, siginfo_t* details, void* context) {
  observer = nullptr;
  Runtime& self = instance();
  Execution& execution = self.execution;
  if (execution.has_ended() || !self.runs_code()) {
    if (signal == stuck_signal) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  execution.stand_at(interrupted_pc(*static_cast<ucontext_t*>(context)), false);
  if (signal == stuck_signal) execution.refuse({});
  if (signal == SIGSEGV && self.threads.current().wants_larger_stack &&
      reinterpret_cast<std::uintptr_t>(details->si_addr) - zone_start < zone_end - zone_start) {
    execution.refuse("a thread needs a larger stack than the explorer's " + std::to_string(stack_size >> 20) + " MiB");
  }
  const auto refused = self.refused_instructions_.find(reinterpret_cast<std::uintptr_t>(details->si_addr));
  if (signal == SIGILL && refused != self.refused_instructions_.end()) execution.refuse(refused->second);
  execution.fail_here(
      "crash", execution.name() + " got SIG" + ::sigabbrev_np(signal) + " (" + ::sigdescr_np(signal) + ")", signal);
}

void Runtime::on_terminate() {
  observer = nullptr;
  Runtime& self = instance();
  if (!self.runs_code()) __gnu_cxx::__verbose_terminate_handler();
  self.execution.stand_at(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)), false);
  self.execution.fail_here("crash",
                           self.execution.name() + " called std::terminate" +
                               (std::current_exception() ? " for " + describe_current_exception() : ""),
                           SIGABRT);
}

}  // namespace stressprim::explore
