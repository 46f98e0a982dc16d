// How often each lock is waited for, and how much is done under it.
//
// An atomic counts as a lock where a core changes it with acquire order and later puts its value back with release
// order. A reference count does that too, so such a lock is reported only if a core has spun on it.
#pragma once

#include <optional>
#include <unordered_map>

#include <stressprim/scenarios/explore/graph/event.hpp>
#include <stressprim/scenarios/explore/simulation/profile.hpp>

namespace stressprim::explore {

class Execution;

class HeldLocks {
 public:
  // What a core has done so far.
  struct Done {
    std::uint64_t work = 0;
    std::uint64_t transfers = 0;
  };

  struct Hold {
    const void* address;
    Site site;
    Done before;
    bool is_shared = false;
    bool has_waited = false;
    std::optional<Word> free_value;  // of an atomic
  };

  HeldLocks(Execution& execution, std::uint64_t transfer_time) : execution_(execution), transfer_time_(transfer_time) {}

  void acquire(ActorId core, const Hold& hold);
  // An atomic is given with its new value. False if the core holds no such lock.
  bool release(ActorId core, const void* address, std::optional<Word> value, const Done& done, bool counts);

  // Those that were waited for, by falling waits.
  [[nodiscard]] std::vector<LockProfile> profiles() const;

 private:
  Execution& execution_;
  std::uint64_t transfer_time_;
  std::array<std::vector<Hold>, max_actors> holds_;
  std::unordered_map<const void*, std::size_t> indices_;
  std::vector<LockProfile> locks_;
};

}  // namespace stressprim::explore
