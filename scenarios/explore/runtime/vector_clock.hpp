// Who takes part in a schedule, and what each knows of the others.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace stressprim::explore {

// The program's threads are actors 0 to 3. One more builds the object before them and destroys it afterwards.
using ActorId = std::uint8_t;
inline constexpr std::size_t max_threads = 4;
inline constexpr ActorId main_actor = max_threads;
inline constexpr std::size_t max_actors = max_threads + 1;

using ActorSet = unsigned;
constexpr ActorSet only(ActorId actor) { return 1U << actor; }

struct VectorClock {
  // The single order of seq_cst operations has a slot, as if it were one more actor.
  static constexpr std::size_t seq_cst_slot = max_actors;
  static constexpr std::size_t slots = 8;  // rounded up to whole vector registers

  std::uint32_t& operator[](std::size_t slot) { return times[slot]; }
  std::uint32_t operator[](std::size_t slot) const { return times[slot]; }

  void join(const VectorClock& other) {
    for (std::size_t slot = 0; slot < slots; ++slot) times[slot] = std::max(times[slot], other.times[slot]);
  }

  std::array<std::uint32_t, slots> times{};
};

// A seq_cst fence forbids stale reads without making anything happen before anything else, hence two clocks.
struct Knowledge {
  void join(const Knowledge& other) {
    happened.join(other.happened);
    visible.join(other.visible);
  }

  VectorClock happened;  // decides data races
  VectorClock visible;   // decides which stores a load may still read; never behind `happened`
};

}  // namespace stressprim::explore
