// How one schedule ended.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <stressprim/scenarios/explore/runtime/scheduler.hpp>
#include <stressprim/scenarios/explore/runtime/trace.hpp>
#include <stressprim/scenarios/explore/simulation/profile.hpp>

namespace stressprim::explore {

using VirtualTime = std::int64_t;  // nanoseconds, on every clock
inline constexpr VirtualTime no_deadline = std::numeric_limits<VirtualTime>::max();
inline constexpr VirtualTime one_second = 1'000'000'000;

// Timed waits may end while others could still run, but by this much in all, so that a generous timeout never expires.
inline constexpr VirtualTime skippable_time = one_second / 10;
// The same in a schedule that is `punctual`.
inline constexpr VirtualTime common_delay = one_second / 200;

// Sent to a program that seems stuck, which then says where it is.
inline constexpr int stuck_signal = 62;

enum class Ending {
  completed,
  failed,
  out_of_steps,
  unsupported,  // the fault says why the code cannot be explored
  // Only in an exhaustive search.
  redundant,  // an actor waits for what has happened, and goes on in another run
  run_again,  // with what this run has found out about a location or a loop
};

// What kept an execution from being one that real threads could have had, or from being checked in full, as bits.
struct Limit {
  enum : unsigned {
    long_wait = 1,
    old_store = 2,
    annotation = 4,
    undone_write = 8,
    waiting_writer = 16,
    library_wait = 32,
    clock = 64,
    random_numbers = 128,
    unmarked_exchange = 256
  };
};

struct Race {
  std::uint32_t number;  // how many racing accesses came before it
  Fault fault;
};

struct Counts {
  std::uint64_t hash = 0;  // of who did what in which order, without addresses
  std::uint32_t steps = 0;
  std::uint32_t ignored_steps = 0;        // of those, the ones that led up to a yield or a time slice that was ignored
  std::uint32_t synchronising_steps = 0;  // on atomics, locks and the like
  std::uint32_t picks = 0;
  std::uint32_t decisions = 0;  // picks and choices
  std::uint32_t new_behaviours = 0;
  std::uint32_t new_states = 0;
  std::uint32_t first_news = 0;  // after how many decisions either first turned up
  std::uint32_t stale_reads = 0;
  std::uint32_t concurrent_frees = 0;
  std::uint32_t racing_accesses = 0;
  std::uint32_t suspension_points = 0;
  std::uint32_t started_threads = 0;
  std::uint32_t most_threads = 1;  // at once
  unsigned limits = 0;
  VirtualTime skipped_time = 0;  // for which threads that could run were held up
};

// What a run of an exhaustive search says beside its events.
struct Findings {
  bool left_script = false;
  bool has_signal_fence = false;
  bool has_process_barrier = false;
  bool slept_past_store = false;    // a futex did not see a store that had run, which only weak ordering allows
  bool could_reuse = false;         // an actor allocated as much as it had freed
  std::uintptr_t counted_loop = 0;  // in a loop of which only two rounds have events
  std::uintptr_t waiting_loop = 0;  // in one that was so long that it was made to wait for the other actors
  std::uintptr_t writing_loop = 0;  // in one that was stopped although its rounds wrote to an atomic
  WideLocation wide_location;       // one of these two is set if it must run again
  ShortLoop short_loop;
};

struct GuidedRun : Findings {
  std::vector<Event> events;  // first those of the script
  std::vector<Word> initial_values;
  std::vector<Stamp> call_order;  // under which a result is wrong
};

struct Outcome : Counts {
  Ending ending = Ending::completed;
  Fault fault;
  std::vector<Race> races;  // the first for each pair of stacks, whether or not it ended the execution
  Schedule schedule;
  Trace trace;
  GuidedRun run;
  Profile profile;                         // of a simulation
  Focus focus;                             // if the plan asked for one
  std::vector<std::uint32_t> thresholds;   // likewise: the calls of `before` that did something for the first time
  const void* heap_before_past = nullptr;  // its end, before those calls
};

}  // namespace stressprim::explore
