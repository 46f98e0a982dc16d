// What a simulation of many cores is asked for, and what it finds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <stressprim/scenarios/explore/runtime/trace.hpp>

namespace stressprim::explore {

inline constexpr std::size_t line_size = 64;

struct SimulationPlan {
  std::uint64_t seed = 1;
  unsigned cores = 1;               // as the code is told; each thread has one of its own, however many it starts
  std::uint64_t steps = 0;          // it ends once it has counted this many
  std::uint64_t transfer_time = 0;  // in nanoseconds. It changes no count
};

enum class Use : std::uint8_t { read, write, update, lock, shared_lock };

// One place in the code, and the bytes of a line that it uses.
struct Touch {
  Site site;
  Object object;
  std::uintptr_t address = 0;
  std::size_t size = 0;
  Use use = Use::read;
  std::uint64_t transfers = 0;  // with those of spinning
  std::uint64_t false_transfers = 0;
};

struct Transfers {
  Transfers& operator+=(const Transfers& other) {
    all += other.all;
    by_false_sharing += other.by_false_sharing;
    by_spinning += other.by_spinning;
    return *this;
  }
  [[nodiscard]] bool are_mostly_false() const { return 2 * by_false_sharing > all; }

  std::uint64_t all = 0;  // but for those of spinning
  std::uint64_t by_false_sharing = 0;
  std::uint64_t by_spinning = 0;
};

// Lines that are used alike, such as those of one array.
struct LineProfile {
  void add(const LineProfile& other) {
    if (other.busiest > busiest) touches = other.touches;
    transfers += other.transfers;
    lines += other.lines;
    busiest = std::max(busiest, other.busiest);
  }

  Transfers transfers;
  std::uint64_t lines = 1;
  std::uint64_t busiest = 0;   // the transfers of the one line that has the most
  std::vector<Touch> touches;  // of that line, by falling transfers
};

// Likewise locks that are taken at one place.
struct LockProfile {
  void add(const LockProfile& other) {
    if (other.serial_time > serial_time && other.waits != 0) taken = other.taken;
    locks += other.locks;
    acquisitions += other.acquisitions;
    waits += other.waits;
    work += other.work;
    serial_time = std::max(serial_time, other.serial_time);
  }

  Touch taken;
  std::uint64_t locks = 1;
  std::uint64_t acquisitions = 0;
  std::uint64_t waits = 0;  // acquisitions that had to wait
  std::uint64_t work = 0;   // in nanoseconds, done while it was held in any way
  // The work and the transfers of its exclusive holders, for the one lock that has the most.
  std::uint64_t serial_time = 0;
};

struct Totals {
  std::uint64_t accesses = 0;
  std::uint64_t steps = 0;  // those, and whatever else a loop could do for ever, such as yielding
  std::uint64_t work = 0;   // in nanoseconds over all cores, without waiting
  std::uint64_t process_barriers = 0;
  Transfers transfers;
};

struct Profile {
  Totals totals;
  std::vector<LineProfile> lines;
  std::vector<LockProfile> locks;
};

}  // namespace stressprim::explore
