#include <array>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/scheduling.hpp>

namespace stressprim::engine {
namespace {

Nanoseconds read_cpu_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return Nanoseconds{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

// A worker calls this in the measured time, so it allocates nothing. A kernel that does not count writes zeros.
std::optional<Nanoseconds> this_thread_queued_time() {
  const int file = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::array<char, 96> text{};
  const bool has_text = ::read(file, text.data(), text.size() - 1) > 0;
  ::close(file);
  char* rest = text.data();
  std::array<Nanoseconds, 3> fields{};
  for (Nanoseconds& field : fields) field = std::strtoll(rest, &rest, 10);
  const auto [running, queued, turns] = fields;
  return has_text && turns > 0 ? std::optional(queued) : std::nullopt;
}

ThreadUsage this_thread_usage() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  // Its CPU time may be counted in scheduler ticks.
  return {static_cast<double>(this_thread_cpu_time()) * 1e-9, static_cast<std::uint64_t>(usage.ru_nvcsw),
          static_cast<std::uint64_t>(usage.ru_nivcsw)};
}

Nanoseconds this_thread_cpu_time() { return read_cpu_clock(CLOCK_THREAD_CPUTIME_ID); }

bool cpu_time_is_exact() {
  constexpr int tries = 100;
  int changes = 0;
  for (int i = 0; i < tries; ++i) {
    const Nanoseconds before = this_thread_cpu_time();
    changes += this_thread_cpu_time() != before ? 1 : 0;
  }
  return changes > tries / 10;
}

Nanoseconds cpu_time_besides(std::span<const pthread_t> threads) {
  // Reading a running thread's clock brings its part of the process's clock up to date, so the threads come first.
  Nanoseconds theirs = 0;
  for (const pthread_t thread : threads) {
    clockid_t clock{};
    if (::pthread_getcpuclockid(thread, &clock) == 0) theirs += read_cpu_clock(clock);
  }
  return read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID) - theirs;
}

StealTimes read_steal_times(const std::filesystem::path& stat_file) {
  constexpr std::string_view prefix = "cpu";
  StealTimes times;
  std::ifstream lines(stat_file);
  for (std::string line; std::getline(lines, line) && line.starts_with(prefix);) {
    if (line.starts_with("cpu ")) continue;  // the sum
    std::istringstream fields(line.substr(prefix.size()));
    unsigned cpu = 0;
    std::array<Nanoseconds, 8> ticks{};  // steal is the eighth
    fields >> cpu;
    for (Nanoseconds& count : ticks) fields >> count;
    if (fields) times[cpu] = ticks.back() * steal_tick;
  }
  return times;
}

}  // namespace stressprim::engine
