#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <memory>

#include <unistd.h>

#include <stressprim/scenarios/check/stress/crash.hpp>

// Null without a sanitizer.
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace stressprim::check {
namespace {

// A sanitizer keeps the signals that it explains with a stack trace, and then calls back.
#if defined(STRESSPRIM_ADDRESS_SANITIZER) || defined(STRESSPRIM_THREAD_SANITIZER)
constexpr std::array fatal_signals{SIGABRT, SIGILL, SIGTRAP};
#else
constexpr std::array fatal_signals{SIGABRT, SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE};
#endif

std::array<struct sigaction, fatal_signals.size()> former_actions;
std::atomic_flag crash_claimed;
std::atomic<bool> crash_described = false;
Crash first_crash;

void hold_thread(int signal) {
  constexpr unsigned seconds_to_report = 5;
  if (!crash_claimed.test_and_set()) {
    first_crash = {signal, Recorder::of_this_thread()};
    Recorder::halt_all();
    crash_described.store(true, std::memory_order_release);  // pairs with the acquire in `caught`
  }
  ::sleep(seconds_to_report);
}

void on_fatal_signal(int signal) {
  hold_thread(signal);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_sanitizer_death([[maybe_unused]] void (*callback)()) {
  // ThreadSanitizer calls back with locks held that the reporting thread would need.
#ifndef STRESSPRIM_THREAD_SANITIZER
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(callback);
#endif
}

}  // namespace

CrashTrap::CrashTrap() {
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) ::sigaction(fatal_signals[i], &action, &former_actions[i]);
  on_sanitizer_death([] { hold_thread(0); });
}

CrashTrap::~CrashTrap() {
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) ::sigaction(fatal_signals[i], &former_actions[i], nullptr);
  on_sanitizer_death(nullptr);
}

void CrashTrap::prepare_this_thread() {
  constexpr std::size_t stack_bytes = 64 << 10;
  stack_t stack{};
  if (::sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  thread_local const auto memory = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  stack = {.ss_sp = memory.get(), .ss_flags = 0, .ss_size = stack_bytes};
  ::sigaltstack(&stack, nullptr);
}

std::optional<Crash> CrashTrap::caught() {
  if (!crash_described.load(std::memory_order_acquire)) return std::nullopt;  // pairs with the release in `hold_thread`
  return first_crash;
}

}  // namespace stressprim::check
