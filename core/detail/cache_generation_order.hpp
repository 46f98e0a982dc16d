// Eviction in nearly the order of last use. The clock counts generations, each a fixed share of the capacity in
// insertions. Entries last used in the same generation count as equally old, so a second hit in it writes nothing.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include <stressprim/core/detail/cache_order.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

struct GenerationHook {
  GenerationHook* next_in_queue = nullptr;
  std::atomic<std::uint64_t> stamp{0};
};

// First in, first out.
struct HookList {
  void append(HookList other) noexcept {
    if (other.first == nullptr) return;
    (first == nullptr ? first : last->next_in_queue) = other.first;
    last = other.last;
  }

  void push(GenerationHook& hook) noexcept {
    hook.next_in_queue = nullptr;
    append({&hook, &hook});
  }

  GenerationHook& pop() noexcept { return *std::exchange(first, first->next_in_queue); }

  // Returns how many it took out.
  std::size_t remove_if(auto&& take) noexcept {
    std::size_t taken = 0;
    for (HookList rest = std::exchange(*this, {}); rest.first != nullptr;) {
      GenerationHook& hook = rest.pop();
      take(hook) ? void(++taken) : push(hook);
    }
    return taken;
  }

  GenerationHook* first = nullptr;
  GenerationHook* last = nullptr;
};

// Entries by the generation in which they were filed. Those older than the ring can tell apart keep their order.
class GenerationRing {
 public:
  std::size_t size() const noexcept { return size_; }
  // No entry's stamp is older.
  std::uint64_t oldest() const noexcept { return size_ == 0 ? no_stamp : oldest_; }

  // Call it without the queue's lock, which it takes if it must grow.
  void reserve(std::size_t generations, SpinLock& lock) {
    if (span() < generations) grow(std::bit_ceil(generations), lock);
  }

  void push(GenerationHook& hook, std::uint64_t generation) noexcept {
    if (size_++ == 0) oldest_ = generation;
    enqueue(hook, generation);
  }

  // Removes an entry of the oldest generation. Null if all of them have been used since, and `oldest` has moved.
  GenerationHook* pop() noexcept {
    GenerationHook* victim = nullptr;
    for (const std::uint64_t generation = oldest(); victim == nullptr && size_ != 0 && oldest_ == generation;) {
      if (!refile_front()) {
        victim = &pop_front();
      }
    }
    return victim;
  }

  // The entry that was filed earliest, used since or not. There must be one.
  GenerationHook& pop_front() noexcept {
    GenerationHook& hook = list(oldest_).pop();
    --size_;
    skip_empty_lists();
    return hook;
  }

  // Refiles the entry that `pop` would examine, if it has been used since it was filed. There must be one.
  bool refile_front() noexcept {
    const std::uint64_t stamp = list(oldest_).first->stamp.load(std::memory_order_relaxed);
    if (stamp <= oldest_) return false;
    enqueue(list(oldest_).pop(), stamp);
    skip_empty_lists();
    return true;
  }

  // After a `pop` that found a victim: the entry that the next `pop` examines first, or null.
  const GenerationHook* front() const noexcept { return list(oldest_).first; }

  // Takes out the entries for which `take(hook)` is true.
  void remove_if(auto&& take) noexcept {
    for (std::size_t index = 0; index < span(); ++index) size_ -= lists_[index].remove_if(take);
    skip_empty_lists();
  }

 private:
  std::size_t span() const noexcept { return span_.load(std::memory_order_relaxed); }
  HookList& list(std::uint64_t generation) const noexcept { return lists_[generation & (span() - 1)]; }

  void skip_empty_lists() noexcept {
    while (size_ != 0 && list(oldest_).first == nullptr) ++oldest_;
  }

  [[gnu::noinline]] void grow(std::size_t wider, SpinLock& lock) {
    auto lists = std::make_unique<HookList[]>(wider);
    const std::lock_guard locked(lock);
    if (span() >= wider) return;
    for (std::uint64_t old = oldest_; old < oldest_ + span(); ++old) lists[old & (wider - 1)] = list(old);
    lists_.swap(lists);
    span_.store(wider, std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void enqueue(GenerationHook& hook, std::uint64_t generation) noexcept {
    if (generation >= oldest_ + span()) merge_up_to(generation - span() + 1);
    list(std::max(generation, oldest_)).push(hook);
  }

  // Makes room for new generations by merging the lists up to `generation` into one, keeping their order.
  [[gnu::cold, gnu::noinline]] void merge_up_to(std::uint64_t generation) noexcept {
    HookList merged;
    for (std::uint64_t old = oldest_; old <= generation && old < oldest_ + span(); ++old) {
      merged.append(std::exchange(list(old), {}));
    }
    oldest_ = generation;
    list(oldest_) = merged;
  }

  std::uint64_t oldest_ = 0;  // its list is empty only if all are
  std::size_t size_ = 0;
  std::unique_ptr<HookList[]> lists_;  // indexed by generation
  std::atomic<std::size_t> span_{0};   // their number, a power of two
};

// Advances the clock, so that a capacity's worth of admissions spans a given number of generations.
class GenerationTicker {
 public:
  void count(CacheClock& clock, std::size_t generations, std::size_t capacity) noexcept {
    if (++admitted_ * generations < capacity) return;
    admitted_ = 0;
    clock.fetch_add(1, std::memory_order_relaxed);
  }

 private:
  std::size_t admitted_ = 0;  // since it last did
};

struct GenerationOrder {
  static constexpr std::size_t shards = checking_build ? 2 : 8;

  // How many generations a capacity spans. With fewer, the hit ratio on public traces falls over half a point behind
  // LRU's at capacities where that jumps. With more, a medium-sized cache would advance its clock at nearly every miss.
  static constexpr std::size_t generations(std::size_t capacity) noexcept {
    constexpr std::size_t fewest = 224;
    constexpr std::size_t most = 896;
    constexpr std::size_t insertions_in_each = 5;
    return std::clamp(capacity / insertions_in_each, fewest, most);
  }

  using Hook = GenerationHook;

  [[gnu::always_inline]] static void touch(Hook& hook, const CacheClock& clock) noexcept {
    const std::uint64_t now = clock.load(std::memory_order_relaxed);
    if (hook.stamp.load(std::memory_order_relaxed) != now) [[unlikely]] {
      hook.stamp.store(now, std::memory_order_relaxed);
    }
  }

  class Queue : public GenerationRing {
   public:
    // Call it before `admit`, without the queue's lock. It takes the lock if it must grow to serve that many entries.
    void make_room(std::size_t entries, SpinLock& lock) {
      // An eighth of the lists are spare, for shards that lag.
      reserve(std::min(2 * entries + 2, generations(entries) * 8 / 7), lock);
    }

    void admit(Hook& hook, CacheClock& clock, std::size_t capacity) noexcept {
      const std::uint64_t now = clock.load(std::memory_order_relaxed);
      hook.stamp.store(now, std::memory_order_relaxed);
      push(hook, now);
      ticker_.count(clock, generations(capacity), capacity);
    }

    Hook* pop(const CacheClock& /*clock*/) noexcept { return GenerationRing::pop(); }

   private:
    GenerationTicker ticker_;
  };
};

}  // namespace stressprim::detail
