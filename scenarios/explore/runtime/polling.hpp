// Tells a loop that polls under a lock from one that works under it. Both take and release locks, and both may write,
// if only a guard on the stack. But one that polls soon does no more than repeat its accesses, and reads what it read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_set>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/explore/runtime/memory_model.hpp>

namespace stressprim::explore {

class Polling {
 public:
  // For how many steps nothing has changed but who holds which lock.
  [[nodiscard]] std::uint32_t steps() const { return steps_; }

  void count_step() { ++steps_; }
  void discount(std::uint32_t steps) { steps_ -= std::min(steps_, steps); }

  void reset() {
    steps_ = 0;
    if (!accesses_.empty()) accesses_ = {};
  }

  // Most code changes an atomic or notifies long before accesses are looked at.
  [[nodiscard]] bool is_watching() const { return steps_ >= unwatched_steps; }

  // What a write replaces counts as read, since Clang tells of `++x` as a write alone. But on the actor's own stack
  // that may be left over from anything, and so may what a long access covers.
  void note_access(std::uintptr_t pc, const void* address, std::size_t size, bool writes_own_stack) {
    const auto value =
        static_cast<std::uint64_t>(writes_own_stack || size > sizeof(std::uint64_t) ? 0 : read_word(address, size));
    const std::uint64_t place = engine::mix(engine::mix(pc) + reinterpret_cast<std::uintptr_t>(address));
    if (accesses_.insert(engine::mix(place + value)).second) steps_ = unwatched_steps;
    if (accesses_.size() > most_accesses) reset();
  }

 private:
  static constexpr std::uint32_t unwatched_steps = 200;
  static constexpr std::size_t most_accesses = 4096;

  std::uint32_t steps_ = 0;
  std::unordered_set<std::uint64_t> accesses_;
};

}  // namespace stressprim::explore
