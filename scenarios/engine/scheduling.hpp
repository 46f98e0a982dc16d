// What Linux knows of who has had the CPUs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include <pthread.h>

#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

struct ThreadUsage {
  double cpu_seconds = 0;
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
};

ThreadUsage this_thread_usage();

// How long it has been ready to run while its CPU ran something else. Not every kernel counts that.
std::optional<Nanoseconds> this_thread_queued_time();

Nanoseconds this_thread_cpu_time();
// False in sandboxes that count CPU time only in ticks.
bool cpu_time_is_exact();

// The CPU time of this process's threads other than these, including those that have ended.
Nanoseconds cpu_time_besides(std::span<const pthread_t> threads);

// For each CPU, the time in which the host ran something else although the CPU had work.
using StealTimes = std::map<unsigned, Nanoseconds>;
// They are rounded down to this.
inline constexpr Nanoseconds steal_tick = 10'000'000;

StealTimes read_steal_times(const std::filesystem::path& stat_file);

}  // namespace stressprim::engine
