#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

#include <pthread.h>
#include <unistd.h>

#include <stressprim/scenarios/check/stress/watchdog.hpp>

namespace stressprim::check {

ThreadHandle ThreadHandle::of_this_thread() {
  ThreadHandle handle{.id = ::gettid()};
  ::pthread_getcpuclockid(::pthread_self(), &handle.cpu_clock);
  return handle;
}

ThreadSample ThreadSample::of(const ThreadHandle& thread) {
  std::ifstream file("/proc/self/task/" + std::to_string(thread.id) + "/stat");
  std::string line;
  std::getline(file, line);
  const std::size_t name_end = line.rfind(')');  // the state follows the name
  timespec time{};
  ::clock_gettime(thread.cpu_clock, &time);
  return {.asleep = name_end != std::string::npos && line.compare(name_end, 3, ") S") == 0,
          .cpu_time = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec)};
}

void Stall::observe(std::chrono::nanoseconds gap, std::span<const ThreadSample> threads) {
  // A longer gap means that the whole process stood still, and nothing is known of that time.
  constexpr std::chrono::nanoseconds longest_gap = std::chrono::milliseconds(100);
  if (tallies_.empty()) {
    for (const ThreadSample& thread : threads) tallies_.push_back({.first_cpu_time = thread.cpu_time});
    return;
  }
  gap = std::min(gap, longest_gap);
  length_ += gap;
  for (std::size_t index = 0; index < threads.size(); ++index) {
    tallies_[index].burnt = threads[index].cpu_time - tallies_[index].first_cpu_time;
    if (threads[index].asleep) tallies_[index].asleep += gap;
  }
}

bool Stall::is_asleep(std::size_t thread) const { return tallies_[thread].asleep > length_ / 2; }

// Those that are awake must together have burnt half the patience, and each a tenth of an even share of that.
bool Stall::is_hang() const {
  if (length_ < patience_) return false;
  std::vector<std::chrono::nanoseconds> awake;
  std::chrono::nanoseconds burnt{};
  for (std::size_t thread = 0; thread < tallies_.size(); ++thread) {
    if (!is_asleep(thread)) burnt += awake.emplace_back(tallies_[thread].burnt);
  }
  if (awake.empty()) return true;
  const std::chrono::nanoseconds needed = patience_ / 2;
  return burnt >= needed && std::ranges::min(awake) >= needed / 10 / std::ssize(awake);
}

}  // namespace stressprim::check
