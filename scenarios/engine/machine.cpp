#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <sstream>

#include <hwloc.h>
#include <malloc.h>

#include <stressprim/scenarios/engine/detail/input.hpp>
#include <stressprim/scenarios/engine/machine.hpp>

namespace stressprim::engine {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

CpuSet empty_cpu_set() { return {hwloc_bitmap_alloc(), &hwloc_bitmap_free}; }

hwloc_topology_t topology() {
  static const hwloc_topology_t loaded = [] {
    hwloc_topology_t fresh = nullptr;
    // Probing by CPUID would move this thread over every CPU, which is slow where they are busy.
    if (hwloc_topology_init(&fresh) != 0 ||
        hwloc_topology_set_flags(fresh, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(fresh) != 0) {
      throw HarnessError("hwloc could not read this machine's topology");
    }
    return fresh;
  }();
  return loaded;
}

// The value in the first "key: value" line of a file under /proc.
std::string proc_field(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view text = line;
    const std::size_t colon = text.find(':');
    if (colon != std::string::npos && trimmed(text.substr(0, colon)) == key) {
      return std::string(trimmed(text.substr(colon + 1)));
    }
  }
  return {};
}

Machine discover_machine() {
  const CpuSet allowed = empty_cpu_set();
  if (hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw HarnessError("the CPU affinity of this process could not be read");
  }
  Machine machine;
  std::vector<unsigned> siblings;
  hwloc_obj_t last_core = nullptr;
  for (hwloc_obj_t cpu = nullptr; (cpu = hwloc_get_next_obj_by_type(topology(), HWLOC_OBJ_PU, cpu)) != nullptr;) {
    if (hwloc_bitmap_isset(allowed.get(), cpu->os_index) == 0) continue;
    const hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology(), HWLOC_OBJ_CORE, cpu);
    (core != nullptr && core == last_core ? siblings : machine.cpus).push_back(cpu->os_index);
    last_core = core;
  }
  machine.cores = machine.cpus.size();
  machine.cpus.insert(machine.cpus.end(), siblings.begin(), siblings.end());
  machine.affinity = proc_field("/proc/thread-self/status", "Cpus_allowed_list");
  machine.quota = read_cpu_quota("");
  return machine;
}

std::optional<double> quota_of_group(const std::string& group) {
  double quota = 0;
  double period = 0;
  // No limit reads "max" in version 2 and -1 in version 1.
  if (!(std::ifstream(group + "/cpu.max") >> quota >> period)) {
    std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::size_t Machine::usable_cpus() const {
  if (!quota) return cpus.size();
  return std::clamp<std::size_t>(static_cast<std::size_t>(std::floor(*quota)), 1, cpus.size());
}

const Machine& this_machine() {
  static const Machine machine = discover_machine();
  return machine;
}

std::optional<double> read_cpu_quota(const std::string& root) {
  std::optional<double> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + controllers;
    // Any ancestor may set the limit, and a container sees its own group at the top.
    for (std::string group = path.starts_with('/') ? path : "/" + path;; group.resize(group.rfind('/'))) {
      if (const auto quota = quota_of_group(mount + group)) tightest = std::min(*quota, tightest.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return tightest;
}

StealTimes read_steal_times(const std::string& stat_file) {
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

std::string cpu_property(std::string_view key) { return proc_field("/proc/cpuinfo", key); }

void pin_this_thread(std::optional<unsigned> cpu) {
  const CpuSet set = empty_cpu_set();
  for (const unsigned candidate : this_machine().cpus) {
    if (!cpu || candidate == *cpu) hwloc_bitmap_set(set.get(), candidate);
  }
  if (hwloc_set_cpubind(topology(), set.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw HarnessError("a worker could not be pinned to its CPU; try --no-pin");
  }
}

std::uint64_t peak_memory() {
  return std::strtoull(proc_field("/proc/self/status", "VmHWM").c_str(), nullptr, 10) << 10;
}

void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

void keep_freed_memory() {
  constexpr int largest_allowed = 32 << 20;
  ::mallopt(M_MMAP_THRESHOLD, largest_allowed);
  ::mallopt(M_TRIM_THRESHOLD, -1);
}

}  // namespace stressprim::engine
