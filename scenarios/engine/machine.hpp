// The CPUs that this process may use, and what it has used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

struct Machine {
  std::vector<unsigned> cpus;   // the affinity mask: one CPU of each core first, then their SMT siblings
  std::size_t cores = 0;        // among them
  std::string affinity;         // the same CPUs as text: "0-3,8"
  std::optional<double> quota;  // in CPUs, if a control group sets one

  // How many threads can run all the time.
  [[nodiscard]] std::size_t usable_cpus() const;
};

// Read at the first call, and not updated.
const Machine& this_machine();

// The tightest CPU quota of this process's control groups, version 1 or 2. `root` is where /proc and /sys are.
std::optional<double> read_cpu_quota(const std::string& root);

// For each CPU, the time in which the host ran something else although the CPU had work.
using StealTimes = std::map<unsigned, Nanoseconds>;
// The kernel rounds those times down to a multiple of this.
inline constexpr Nanoseconds steal_tick = 10'000'000;

StealTimes read_steal_times(const std::string& stat_file);

// The first value of `key` in /proc/cpuinfo, or nothing.
std::string cpu_property(std::string_view key);

// Keeps the calling thread on one CPU or, given none, on all of the machine's.
void pin_this_thread(std::optional<unsigned> cpu);

// The most memory that has been resident since the last reset, in bytes.
std::uint64_t peak_memory();
void reset_peak_memory();

// From now on, glibc keeps freed blocks of up to 32 MiB, and does not hand them back to the kernel.
void keep_freed_memory();

}  // namespace stressprim::engine
