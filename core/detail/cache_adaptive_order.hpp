// Eviction that resists scans and loops, after LIRS (Jiang and Zhang, SIGMETRICS 2002), with stamps in place of its
// stack.
//
// A new entry is cold, and only cold ones are evicted, oldest first. It turns hot if it is used twice within the time
// for which the oldest hot entry has lain unused, and that one turns cold. An evicted key leaves its last stamp behind,
// so the second use may come after the eviction. The cold share starts small. It grows with each miss that LRU would
// have hit, towards LRU itself, and shrinks more slowly with the other misses of known keys.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <stressprim/core/detail/cache_entry.hpp>
#include <stressprim/core/detail/cache_generation_order.hpp>
#include <stressprim/core/detail/cache_order.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

// The last stamps of evicted keys. A key has one slot, and loses it to the next that comes there.
class EvictedKeys {
 public:
  // Call it without the queue's lock, which it takes if it must grow. It then forgets all keys.
  void reserve(std::size_t slots, SpinLock& lock) {
    if (size() >= slots) return;
    auto wider = std::make_unique<Slot[]>(std::bit_ceil(slots));
    const std::lock_guard locked(lock);
    if (size() >= slots) return;
    slots_.swap(wider);
    size_.store(std::bit_ceil(slots), std::memory_order_relaxed);
  }

  void add(std::uint64_t hash, std::uint64_t stamp) noexcept {
    slot(hash) = {fingerprint(hash), static_cast<std::uint32_t>(stamp)};
  }

  // How many generations ago the key was last used, if it is known. It is then forgotten.
  std::optional<std::uint32_t> take_age(std::uint64_t hash, std::uint64_t now) noexcept {
    if (slot(hash).fingerprint != fingerprint(hash)) return std::nullopt;
    return static_cast<std::uint32_t>(now) - std::exchange(slot(hash), {}).stamp;
  }

 private:
  struct Slot {
    std::uint32_t fingerprint = 0;
    std::uint32_t stamp = 0;
  };

  static std::uint32_t fingerprint(std::uint64_t hash) noexcept {
    return static_cast<std::uint32_t>(hash ^ hash >> 32) | 1;
  }
  std::size_t size() const noexcept { return size_.load(std::memory_order_relaxed); }
  // By the top bits, which are the well mixed ones.
  Slot& slot(std::uint64_t hash) noexcept { return slots_[std::rotl(hash, std::countr_zero(size())) & (size() - 1)]; }

  std::unique_ptr<Slot[]> slots_;
  std::atomic<std::size_t> size_{0};  // a power of two
};

struct AdaptiveOrder {
  static constexpr std::size_t shards = 1;

  struct Hook : GenerationHook {
    std::uint64_t cold_stamp = 0;  // its stamp when it was filed as cold
  };

  [[gnu::always_inline]] static void touch(Hook& hook, const CacheClock& clock) noexcept {
    GenerationOrder::touch(hook, clock);
  }

  class Queue {
   public:
    // There is no other shard to compare it with.
    std::uint64_t oldest() const noexcept { return hot_.size() + cold_.size() == 0 ? no_stamp : 0; }

    void make_room(std::size_t entries, SpinLock& lock) {
      // The order of last use is kept for this many capacities' worth of insertions.
      constexpr std::size_t reach = 4;
      for (GenerationRing* ring : {&hot_, &cold_}) ring->reserve(reach * std::min(entries + 1, generations), lock);
      evicted_.reserve(std::max<std::size_t>(2 * entries, 1), lock);
    }

    void admit(Hook& hook, CacheClock& clock, std::size_t capacity) noexcept {
      const std::uint64_t now = clock.load(std::memory_order_relaxed);
      hook.stamp.store(now, std::memory_order_relaxed);
      capacity_ = capacity;
      const std::optional<std::uint32_t> age = evicted_.take_age(hash_of(hook), now);
      if (age) adapt(*age, is_newer_than_hot(now - *age));
      const bool is_filling = hot_.size() + cold_.size() + 1 < capacity;
      file(hook, age ? deserves_heat(now - *age) : is_filling && has_hot_room());
      ticker_.count(clock, generations, capacity);
    }

    Hook* pop(const CacheClock& /*clock*/) noexcept {
      while (hot_.size() + cold_.size() != 0) {
        if (cold_.size() == 0 || hot_.size() > hot_places()) {
          if (GenerationHook* oldest = hot_.pop()) file(static_cast<Hook&>(*oldest), false);
          continue;
        }
        auto& hook = static_cast<Hook&>(cold_.pop_front());
        if (hook.stamp.load(std::memory_order_relaxed) == hook.cold_stamp) {
          evicted_.add(hash_of(hook), hook.cold_stamp);
          return &hook;
        }
        file(hook, deserves_heat(hook.cold_stamp));
      }
      return nullptr;
    }

    const GenerationHook* front() const noexcept { return cold_.front(); }

    void remove_if(auto&& take) noexcept {
      hot_.remove_if(take);
      cold_.remove_if(take);
    }

   private:
    static constexpr std::size_t generations = 64;     // in a capacity's worth of insertions
    static constexpr std::size_t least_share = 100;    // of either kind, as a divisor of the capacity
    static constexpr std::size_t steps_per_place = 8;  // the cold share gains a place at a time, and loses a step

    static std::uint64_t hash_of(const Hook& hook) noexcept { return static_cast<const CacheNode<Hook>&>(hook).hash(); }

    std::size_t hot_places() const noexcept {
      return capacity_ - std::min(capacity_, 1 + capacity_ / least_share + cold_steps_ / steps_per_place);
    }
    bool has_hot_room() const noexcept { return hot_.size() < hot_places(); }

    bool is_newer_than_hot(std::uint64_t stamp) noexcept {
      while (hot_.size() != 0 && hot_.refile_front()) continue;
      return hot_.size() == 0 || stamp > hot_.oldest();
    }

    // For an entry that has been used again since `stamp`.
    bool deserves_heat(std::uint64_t stamp) noexcept { return has_hot_room() || is_newer_than_hot(stamp); }

    // LRU would have kept the key if fewer than a capacity of others came after it: the insertions since, and all hot
    // entries if those have been used too.
    void adapt(std::size_t age, bool is_newer_than_hot) noexcept {
      const std::size_t per_generation = (capacity_ + generations - 1) / generations;
      if (age * per_generation + (is_newer_than_hot ? 0 : hot_.size()) < capacity_) {
        cold_steps_ =
            std::min(cold_steps_ + steps_per_place, (capacity_ - 2 * capacity_ / least_share) * steps_per_place);
      } else if (cold_steps_ != 0) {
        --cold_steps_;
      }
    }

    void file(Hook& hook, bool is_hot) noexcept {
      hook.cold_stamp = hook.stamp.load(std::memory_order_relaxed);
      (is_hot ? hot_ : cold_).push(hook, hook.cold_stamp);
    }

    GenerationRing hot_;
    GenerationRing cold_;
    EvictedKeys evicted_;
    std::size_t capacity_ = 0;  // at the last admission
    std::size_t cold_steps_ = 0;
    GenerationTicker ticker_;
  };
};

}  // namespace stressprim::detail
