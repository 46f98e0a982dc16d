// The C++20 memory model, as far as executing one thread at a time can show it.
//
// Each atomic keeps its stores in their modification order. A load may read any of them that coherence allows: none
// before one which an access visible to the loader has written or read. A store may go after any of those.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include <stressprim/scenarios/explore/graph/event.hpp>
#include <stressprim/scenarios/explore/runtime/vector_clock.hpp>

namespace stressprim::explore {

struct Store {
  Word value;
  bool changed;                // from the store before
  bool is_update;              // so nothing may come between that store and this
  Knowledge released;          // what an acquiring reader learns
  std::uint32_t seq_cst_time;  // when it ran
  VectorClock first_seen;      // when each actor first wrote or read it; 0 if it has not
};

struct Location {
  // Beyond this many, the older ones are thinned out.
  static constexpr unsigned most_stores = 4096;

  Store& at_age(unsigned age) { return stores[count - 1 - age]; }
  // The nearest store to that of this age, and no older, that another may go straight after.
  unsigned with_room(unsigned age) {
    while (age != 0 && at_age(age - 1).is_update) --age;
    return age;
  }

  void* address;
  std::uint8_t size;
  bool mixed;           // accessed in more than one size, so only memory itself has its value
  bool changed_unseen;  // by code that is not instrumented
  std::uint32_t next;   // in the same word of memory
  std::uint32_t count;
  std::uint32_t thinned;      // how many of the oldest stores are only a part of those that there were
  std::uint32_t in_graph;     // its number there, in an exhaustive search
  std::vector<Store> stores;  // more than `count`, to keep their memory
};

Word read_word(const void* address, std::size_t size);

class MemoryModel {
 public:
  void reset();
  // While there is one actor, which has seen everything.
  void forget_locations() { used_ = 0; }
  // Before `actor` first takes part.
  void admit(ActorId actor);

  [[nodiscard]] const Knowledge& knowledge(ActorId actor) const { return actors_[actor].knows; }
  void learn(ActorId actor, const Knowledge& news) { actors_[actor].knows.join(news); }
  void advance(ActorId actor, std::int64_t time) { actors_[actor].knows.time = std::max(knowledge(actor).time, time); }

  // Separates what `actor` has released from what it does next.
  void tick(ActorId actor) {
    Knowledge& knows = actors_[actor].knows;
    knows.visible.at(actor) = ++knows.happened.at(actor);
  }

  // `list` heads the locations in the word at `address`. The reference lasts until the next call.
  Location& locate(std::uint32_t& list, void* address, std::size_t size);
  // A plain write makes a new object of whatever it overlaps.
  void overwrite(std::uint32_t& list, const void* address, std::size_t size);

  [[nodiscard]] bool has_double_word(std::uint32_t list) const;

  // How many of the latest stores an access may read, or go straight after.
  unsigned readable(Location& location, ActorId actor, std::memory_order order) const;
  // The same for a load, which if it is seq_cst need not come last in that order.
  unsigned loadable(Location& location, ActorId actor, std::memory_order order) const;
  // Returns whether the value was news to `actor`.
  bool read(Location& location, unsigned age, ActorId actor, std::memory_order order);
  // Goes after the store of this age. A read-modify-write continues that one's release sequences.
  void write(Location& location, unsigned age, Word value, ActorId actor, std::memory_order order, bool modifies);

  // The two halves of synchronising through an atomic.
  [[nodiscard]] const Knowledge& released_by(ActorId actor, std::memory_order order) const {
    return releases(order) ? actors_[actor].knows : actors_[actor].at_release_fence;
  }
  void acquire(ActorId actor, std::memory_order order, const Knowledge& released) {
    (acquires(order) ? actors_[actor].knows : actors_[actor].for_acquire_fence).join(released);
  }

  void fence(ActorId actor, std::memory_order order);
  void process_barrier(ActorId caller);

  // Together these rule out reading what is older than a finished call, without ordering anything else.
  void publish_call(ActorId actor) { finished_calls_.join(actors_[actor].knows.visible); }
  void observe_calls(ActorId actor) {
    actors_[actor].knows.visible.join(finished_calls_);
    actors_[actor].knows.happened.at(seq_cst_slot) = seq_cst_time_;
  }

 private:
  struct Actor {
    Knowledge knows;
    Knowledge at_release_fence;     // which later relaxed stores release
    Knowledge for_acquire_fence;    // which earlier relaxed loads would have acquired
    std::uint32_t latest_read = 0;  // the latest `seq_cst_time` of any store that it has read
  };

  void mark_seen(Store& store, ActorId actor);

  std::vector<Actor> actors_;
  VectorClock seq_cst_fences_;
  VectorClock finished_calls_;
  std::uint32_t seq_cst_time_ = 0;
  std::vector<Location> locations_;  // 0 is no location; kept between schedules, since they are large
  std::uint32_t used_ = 0;
};

}  // namespace stressprim::explore
