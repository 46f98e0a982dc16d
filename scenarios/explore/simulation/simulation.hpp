// Runs each thread on a core of its own, all at one speed, and counts the cache lines that move between them. It takes
// the place of the scheduler, the memory model and the checks of an ordinary execution.
//
// An access takes a nanosecond whether or not a line moves, and the core whose clock is furthest behind goes next. A
// core runs ahead by a little where no other could notice.
#pragma once

#include <stressprim/scenarios/explore/runtime/execution.hpp>
#include <stressprim/scenarios/explore/simulation/core_heaps.hpp>
#include <stressprim/scenarios/explore/simulation/held_locks.hpp>
#include <stressprim/scenarios/explore/simulation/lines.hpp>
#include <stressprim/scenarios/explore/simulation/spinning.hpp>

namespace stressprim::explore {

// All of it is called on an actor, with the hooks off. Nothing is followed while there is only one thread, unless
// `follow_alone` says so.
class Simulation {
 public:
  Simulation(Execution& execution, Heap& heap, const SimulationPlan& plan)
      : execution_(execution), plan_(plan), random_(plan.seed), heaps_(heap) {}

  [[nodiscard]] const SimulationPlan& plan() const { return plan_; }
  engine::Random& random() { return random_; }

  // It is on at first. While it is off, lines still move.
  void set_counting(bool counts) { counts_ = counts; }
  [[nodiscard]] bool is_counting() const { return counts_; }
  void follow_alone(bool follows) { follows_alone_ = follows; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::uint64_t counted_steps() const { return totals_.steps; }
  [[nodiscard]] Profile profile() const;

  void plain_access(const void* address, std::size_t size, bool writes);
  // `request` is a read, which may then write, or a write. Returns the value that was found, and whether it wrote.
  std::pair<Word, bool> atomic_access(void* address, std::size_t size, Event request);
  // Of a lock, a condition variable or the like.
  void did(const Step& step);
  void process_barrier() { totals_.process_barriers += counts_ ? 1 : 0; }

  Heap::Block* allocate(std::size_t size, std::size_t alignment);
  void deallocate(Heap::Block& block);

  // Lets the cores that are behind this one catch up, after a step of its own.
  void pause(bool yielding);
  void read_clock();
  // A sleep stands for work, unless it is part of a wait.
  void slept(VirtualTime time) { count_work(time); }
  // Between two operations of a workload, or two attempts at one.
  void end_operation(bool succeeded);

 private:
  struct Core {
    VirtualTime lead = 0;  // time that it has used since its last turn
    HeldLocks::Done done;
    Spinning spinning;
    const void* awaited_lock = nullptr;
  };

  Core& core() { return cores_[execution_.current()]; }
  [[nodiscard]] bool follows() const { return follows_alone_ || !execution_.is_alone(); }
  void count_step();
  void count_work(VirtualTime time);
  void spend(VirtualTime time);
  void take_turn();
  void take_turn_if_ahead();
  Lines::Line& approach(std::uintptr_t address, bool writes, bool may_switch);
  void touch(Lines::Line& line, const Lines::Access& access);
  void touch_lock(const void* address, Use use, bool is_waiting);
  void follow_atomic_lock(const void* address, Word before, Word after, const Event& request,
                          const HeldLocks::Done& done);

  Execution& execution_;
  const SimulationPlan plan_;
  engine::Random random_;
  bool counts_ = true;
  bool follows_alone_ = false;
  std::uint64_t steps_ = 0;
  Totals totals_;
  std::array<Core, max_actors> cores_;
  Lines lines_{execution_};
  HeldLocks locks_{execution_, plan_.transfer_time};
  CoreHeaps heaps_;
};

}  // namespace stressprim::explore
