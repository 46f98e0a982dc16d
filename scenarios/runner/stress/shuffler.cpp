#include <csignal>
#include <filesystem>
#include <vector>

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/runner/stress/shuffler.hpp>

namespace stressprim::runner {
namespace {

// From Linux 6.12 on, a thread that asks for a short time slice runs as soon as it wakes. Others ignore it.
void ask_for_short_slices() {
  struct {
    std::uint32_t size = sizeof(*this);
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = ::getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 100'000;
    std::uint64_t deadline = 0;
    std::uint64_t period = 0;
  } attributes;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

std::jthread shuffle_threads(pid_t process, std::uint64_t seed) {
  const std::string folder = fmt::format("/proc/{}/task", process);
  std::vector<pid_t> threads;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
    if (const pid_t thread = std::stoi(entry.path().filename()); thread != process) threads.push_back(thread);
  }
  return std::jthread([=, cpus = engine::this_machine().cpus](const std::stop_token& token) {
    constexpr std::chrono::microseconds interval{80};
    ::prctl(PR_SET_TIMERSLACK, 1UL);
    ask_for_short_slices();
    // The number of a thread that has ended may go to another process.
    const auto move = [&](pid_t thread, const cpu_set_t& to) {
      if (::tgkill(process, thread, 0) == 0) ::sched_setaffinity(thread, sizeof to, &to);
    };
    std::vector<cpu_set_t> homes(threads.size());
    for (std::size_t index = 0; index < threads.size(); ++index)
      ::sched_getaffinity(threads[index], sizeof homes[index], &homes[index]);
    for (engine::Random random(seed); !token.stop_requested() && !threads.empty();
         std::this_thread::sleep_for(interval)) {
      cpu_set_t one;
      CPU_ZERO(&one);
      CPU_SET(cpus[random.below(cpus.size())], &one);
      move(threads[random.below(threads.size())], one);
    }
    for (std::size_t index = 0; index < threads.size(); ++index) move(threads[index], homes[index]);
  });
}

}  // namespace stressprim::runner
