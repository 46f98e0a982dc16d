// Tells when an actor has gone round a loop for nothing. An exhaustive search would otherwise never end, since a thread
// may look at a flag any number of times before another sets it.
#pragma once

#include <optional>
#include <vector>

#include <stressprim/scenarios/explore/graph/graph.hpp>

namespace stressprim::explore {

// Of the registers and the stack; 0 stands for one that is not known.
std::uint64_t hash_state(const std::byte* start, const std::byte* end);

// The latest steps of one actor.
class Loops {
 public:
  static constexpr std::size_t most_steps = 64;

  struct Step {
    std::uint64_t identity = 0;  // of the place in the code, the operation and its operands
    std::uint64_t state = 0;
    std::uint32_t index = 0;   // of its first event
    std::uint64_t traces = 0;  // of what it wrote off its stack since the step before, or 0
  };

  void clear() {
    steps_.clear();
    traces_ = 0;
  }
  void leave_trace(std::uint64_t trace);
  // Completes the step at which the actor stands.
  Step arrive(Step step);
  void take(const Step& step);

  // If the actor is exactly where it was, with all as it knew it: the index of the first event since then. Unless
  // another actor disturbs that round, every execution in which it goes on from here is the same as one without it.
  [[nodiscard]] std::optional<std::uint32_t> vain_round(const Graph& graph, ActorId actor, const Step& now) const;
  // If it is about to do for a third time what has twice changed no shared memory: how many steps that is. Otherwise 0.
  [[nodiscard]] std::uint32_t repeated_round(const Graph& graph, ActorId actor, const Step& now) const;

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
  std::uint64_t traces_ = 0;
};

}  // namespace stressprim::explore
