// Every access of the code under test to memory, checked against the heap and for races, or else handed to a
// simulation.
#pragma once

#include <unordered_set>
#include <vector>

#include <stressprim/scenarios/explore/runtime/guide.hpp>
#include <stressprim/scenarios/explore/runtime/heap.hpp>
#include <stressprim/scenarios/explore/runtime/image.hpp>
#include <stressprim/scenarios/explore/runtime/shadow.hpp>
#include <stressprim/scenarios/explore/simulation/simulation.hpp>

namespace stressprim::explore {

class Memory {
 public:
  Memory(Execution& execution, MemoryModel& model, Heap& heap) : execution_(execution), model_(model), heap_(heap) {}

  void reset();
  // While there is one actor, and others are about to start.
  void forget_accesses();
  // Threads may switch at the plain accesses that return to these addresses.
  void switch_at(std::vector<std::uintptr_t> pcs);

  // Annotations. Accesses are not checked for races while the actor's sum of `change`s is positive.
  void ignore_races(int change) { ignoring_[execution_.current()] += change; }
  // A range that is declared before `save` is there in every schedule.
  void allow_races(Bytes range) { benign_.push_back(range); }

  // After the code has been loaded.
  void save(const Image& image) {
    statics_ = image.statics();
    saved_benign_ = benign_;
  }
  // Whether `reset` would lose nothing that matters to one actor alone.
  [[nodiscard]] bool is_as_saved() const {
    return benign_.size() == saved_benign_.size() && !unseen_store_ && ignoring_[main_actor] == 0;
  }

  // While this is on, freed blocks are reused at once whatever the schedule's conditions.
  void force_reuse(bool forced);

  void plain_access(const void* address, std::size_t size, bool writes);
  // The use of a lock or the like, which must be alive and built.
  void touch(const void* object);

  Word load(void* address, std::size_t size, std::memory_order order);
  void store(void* address, std::size_t size, Word value, std::memory_order order);
  // Returns the old value.
  Word update(void* address, std::size_t size, Update update, Word operand, std::memory_order order);

  struct Exchange {
    Word expected;  // becomes the value that was found
    Word desired;
    std::memory_order success;
    std::memory_order failure;
    bool weak;
  };
  bool compare_exchange(void* address, std::size_t size, Exchange& exchange);

  void fence(std::memory_order order);
  void signal_fence();
  void process_barrier();
  // The kernel's comparison before a futex wait, which is never stale and is no step of its own.
  std::uint64_t peek_futex(void* address, unsigned size);

  void* allocate(std::size_t size, std::size_t alignment);
  void deallocate(void* address);

  // Memory from the C heap or the kernel is about to be reused, with synchronisation that we do not see.
  void forget(Bytes block);

  // After all actors have ended. `roots` are the twin's statics and thread-locals.
  void check_leaks(const Image& image, std::vector<Bytes> roots);

 private:
  struct Freed {
    std::byte* start;
    ActorId actor;
    Knowledge by;
  };

  void check(const Step& step, std::size_t size, bool writes, bool atomic);
  void check_heap(const Step& step, std::size_t size);
  void report_race(const Access& earlier, const Access& access, const Step& step);
  void check_race(const Shadow::Cell& cell, const Access& access, const Step& step);
  [[nodiscard]] Access access_now(const Step& step, bool writes, bool atomic);
  Location& location(void* address, std::size_t size);
  std::uint16_t choose_age(Location& place, Choice choice, std::memory_order order);
  void write(Location& location, Step step, std::size_t size, Word value);
  // Whether each access is made from an Event, by a guide or a simulation.
  [[nodiscard]] bool takes_requests() const {
    return execution_.simulation() != nullptr || execution_.guide() != nullptr;
  }
  // These return the value that was found, and whether it wrote.
  std::pair<Word, bool> request_access(void* address, std::size_t size, const Event& request);
  std::pair<Word, bool> access_in_graph(Guide& guide, void* address, std::size_t size, Event request);
  void meet_barriers(Guide& guide, ActorId actor);
  Heap::Block* reuse(std::size_t size, std::size_t alignment);

  Execution& execution_;
  MemoryModel& model_;
  Heap& heap_;
  Shadow shadow_;
  std::vector<Freed> reusable_;
  std::vector<std::uintptr_t> racy_pcs_;
  std::unordered_set<std::uint64_t> seen_races_;
  std::array<int, max_actors> ignoring_{};
  std::vector<Bytes> benign_;
  std::vector<Bytes> saved_benign_;
  std::vector<Bytes> statics_;
  bool unseen_store_ = false;
  bool forces_reuse_ = false;
};

}  // namespace stressprim::explore
