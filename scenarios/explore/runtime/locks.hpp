// Locks, condition variables, semaphores, barriers and futexes. Their state is kept here, by address; only a semaphore
// keeps its own count.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include <semaphore.h>

#include <stressprim/scenarios/explore/runtime/memory.hpp>

namespace stressprim::explore {

enum class Hold {
  exclusive,
  recursive,
  shared,
  shared_after_writers,  // not granted while a writer waits
};

// As a deadline: do not wait at all.
inline constexpr VirtualTime at_once = 0;

class Locks {
 public:
  Locks(Execution& execution, MemoryModel& model, Memory& memory)
      : execution_(execution), model_(model), memory_(memory) {}

  void reset() {
    used_ = 0;
    if (!index_.empty()) index_.clear();
  }

  [[nodiscard]] bool is_any_held() const {
    return std::any_of(locks_.begin(), locks_.begin() + static_cast<std::ptrdiff_t>(used_),
                       [](const Lock& lock) { return !lock.holders.empty(); });
  }

  // False if the deadline came first.
  bool lock(const void* address, Hold hold, VirtualTime deadline = no_deadline);
  // Whether the current actor has the lock, and not shared.
  [[nodiscard]] bool owns(const void* address);
  // Returns how it was held.
  Hold unlock(const void* address);

  // Gives up `mutex` while it waits for `condition`. False if the deadline came first.
  bool wait(const void* condition, const void* mutex, VirtualTime deadline);
  void notify(const void* condition, unsigned count);

  // Gives up `mutex` until another unlocks it, or the deadline comes, which gives false.
  // `changed` is whether the caller may have changed what others await.
  bool await_change(const void* mutex, VirtualTime deadline, bool changed);

  // Returns 0 or the errno of the system call.
  int futex_wait(void* address, std::uint64_t expected, VirtualTime deadline, unsigned size = sizeof(std::uint32_t));
  unsigned futex_wake(const void* address, unsigned count);

  // False if the deadline came first.
  bool take_unit(sem_t* semaphore, VirtualTime deadline);
  int give_unit(sem_t* semaphore);
  void look_at(sem_t* semaphore);
  // True for the last of `count` to arrive.
  bool meet(const void* barrier, unsigned count);

  // Synchronisation that is known of but not seen, as inside a library: `address` only names it.
  void acquire_unseen(const void* address);
  void release_unseen(const void* address);

 private:
  struct Lock {
    const void* address = nullptr;
    std::vector<ActorId> holders;  // as often as each has taken it; of a barrier, those that have arrived
    unsigned waiting_writers = 0;
    unsigned starving = 0;  // waiters who keep finding it taken again, which a loop could do to them for ever
    Hold hold = Hold::exclusive;
    bool has_readers = false;                        // at some time
    bool is_awaited = false;                         // for a change, at some time
    std::map<ActorId, std::vector<Stamp>> arrivals;  // at a barrier, in a graph
    Knowledge from_writers;
    Knowledge from_readers;
  };

  Lock& find(const void* address);
  bool await_lock(Lock& lock, Hold hold, bool writers_first, VirtualTime deadline);
  Hold release(Lock& lock, bool changed);
  void take_knowledge(const void* address);
  void leave_knowledge(const void* address);

  // In guided_locks.cpp.
  enum class Waking { when_woken, spuriously, early };
  bool take_in_graph(Guide& guide, const Step& wait, Event request, VirtualTime deadline,
                     const std::function<Word()>& actual, const std::vector<ActorId>* holders = nullptr);
  bool lock_in_graph(Guide& guide, Lock& lock, Hold hold, VirtualTime deadline);
  void unlock_in_graph(Guide& guide, Lock& lock);
  bool take_unit_in_graph(Guide& guide, sem_t* semaphore, VirtualTime deadline);
  static void add_units_in_graph(Guide& guide, sem_t* semaphore, unsigned units);
  Waking choose_waking(Guide& guide, VirtualTime deadline);
  void enqueue(Guide& guide, const void* address);
  // False if the deadline came first.
  bool sleep_in_queue(Guide& guide, Waking waking, const Step& wait, VirtualTime deadline);
  unsigned wake_from_queue(Guide& guide, const void* address, unsigned count);
  void arrive_in_graph(Guide& guide, Lock& barrier, unsigned count);
  bool leave_in_graph(Guide& guide, Lock& barrier);
  int futex_wait_in_graph(Guide& guide, void* address, std::uint64_t expected, VirtualTime deadline, unsigned size);
  unsigned futex_wake_in_graph(Guide& guide, const void* address, unsigned count);

  Execution& execution_;
  MemoryModel& model_;
  Memory& memory_;
  std::deque<Lock> locks_;  // blocked actors keep references
  std::size_t used_ = 0;
  std::unordered_map<const void*, Lock*> index_;    // of all but the first few
  std::array<Stamp, most_guided_actors> wakers_{};  // the event that took each actor out of a queue
};

}  // namespace stressprim::explore
