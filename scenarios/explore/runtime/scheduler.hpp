// Whatever is open in an execution is decided by a Scheduler, and recorded as departures from one plain policy.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/explore/graph/script.hpp>
#include <stressprim/scenarios/explore/runtime/trace.hpp>

namespace stressprim::explore {

// A point in an execution: the `turn`th time that `actor` offered to let another run.
struct Moment {
  ActorId actor;
  std::uint32_t turn;

  auto operator<=>(const Moment&) const = default;
};

struct SchedulingPoint {
  Moment moment;
  const ActorSet& runnable;
  const ActorSet& candidates;   // those, and any in a short timed wait, which ends if the actor is picked
  bool yielding;                // the current actor gains nothing by going on
  bool has_written;             // its last step published something
  const std::uintptr_t* kinds;  // by actor, equal for threads that run the same function; null if the code started none
  const void* const* objects;   // by actor, what its next step acts on, if that is known
};

// Alternative 0 is always the ordinary one: the latest store, no spurious event, the first waiter or CPU.
enum class Choice : std::uint8_t { stale_read, late_store, spurious_event, any };

class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // Asked only when there are two or more to pick from.
  virtual ActorId pick(const SchedulingPoint& at) = 0;
  virtual unsigned choose(Moment moment, Choice choice, unsigned alternatives) = 0;
};

// The plain policy: go on until blocked or yielding, then take the next runnable actor in turn.
ActorId plain_pick(const SchedulingPoint& at);

struct Departure {
  Moment moment;
  bool is_switch;  // to the actor `value`; otherwise `value` is the alternative chosen
  unsigned value;
};

// An actor that has run for this many turns is made to yield, since it may be spinning in a way that writes.
inline constexpr std::uint32_t time_slice = 500;

// Never reusing a freed block finds use after free. Reusing one at once finds ABA.
enum class Reuse : std::uint8_t { never, newest, oldest };

inline constexpr int place_offset_bits = 48;

struct Conditions {
  Reuse reuse = Reuse::never;
  bool fence_calls = false;  // a call sees the stores of every call that returned before it began
  bool patient = false;      // allows far more steps, to tell a long spin from an endless one
  // A real thread may go on for any time while the others stand still. So many of the first ends of time slices, and of
  // the first yields and spins, lead to no switch.
  std::uint32_t ignored_slices = 0;
  std::uint32_t ignored_yields = 0;
  bool punctual = false;           // a thread is held up for no longer than a busy machine commonly holds one up
  std::uint32_t passed_races = 0;  // so many of the first racing accesses are recorded, and do not end the execution
  // At this one of the points where a thread may be suspended, counted from 1, it is, until the others have finished.
  std::uint32_t suspension = 0;
  bool reorders = false;  // a store may go before some that ran earlier, and a compare-exchange may find a stale value
  // What comes before a plugin's first thread follows the plain policy, so it is the same in each such schedule.
  bool settled = false;
  bool successor = false;       // a plugin's threads have used another object at the same address before
  bool early_teardown = false;  // its object is destroyed while its threads end
  bool warm = false;    // they have each used an object of their own, in turn, and they end only after all calls have
  bool guided = false;  // it has a script in place of departures
  // Plain accesses at these places are known to race, so threads may switch at them. Each is an offset into a loaded
  // file, below that file's number.
  std::vector<std::uint64_t> racy_places;
};

// With the program, this is all that an execution depends on.
struct Schedule {
  Conditions conditions;
  std::vector<Departure> departures;
  Script script;
};

// One object that several actors use, and how many steps each took on it.
struct Focus {
  const void* object = nullptr;
  std::vector<std::uint32_t> steps;
};

// All that is needed to run one schedule.
struct Plan {
  Schedule schedule;  // without `length`, its departures are followed where they apply, and the plain policy elsewhere
  std::uint32_t length = 0;  // about how many picks an execution has, for one of the random and PCT schedulers
  std::uint64_t seed = 0;
  Detail detail = Detail::none;
  std::uint32_t followed = 0;             // with `length`: so many decisions still follow the departures
  std::uint64_t state_salt = 0;           // see Novelty
  std::uint32_t most_steps = UINT32_MAX;  // beside the usual limits
  Focus focus{};
  bool parks = false;  // one actor stands still while the others go on to their ends
  bool wants_focus = false;
  bool wants_thresholds = false;
};

std::unique_ptr<Scheduler> make_scheduler(const Plan& plan);

// For an execution of about `steps` steps.
Conditions draw_conditions(engine::Random& random, std::uint32_t steps);

}  // namespace stressprim::explore
