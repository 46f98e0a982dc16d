// Orders of eviction. In both, a hit only stamps its entry; the queue learns of that when the entry comes up for
// eviction, and files it again. Stamps are advice, so all accesses to them are relaxed.
//
// An order has a `Hook` in each entry, `touch` for a hit, and a `Queue` for each of its `shards`, used under a lock.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

using CacheClock = std::atomic<std::uint64_t>;
// The `oldest` of an empty queue.
inline constexpr std::uint64_t no_stamp = std::numeric_limits<std::uint64_t>::max();

// The clock counts generations, each a fixed share of the capacity in insertions. Entries last used in the same
// generation count as equally old, so a second hit in it writes nothing.
struct GenerationOrder {
  static constexpr std::size_t shards = checking_build ? 2 : 8;
  static constexpr std::size_t generations = 32;

  struct Hook {
    Hook* next_in_queue = nullptr;
    std::atomic<std::uint64_t> stamp{0};
  };

  [[gnu::always_inline]] static void touch(Hook& hook, const CacheClock& clock) noexcept {
    const std::uint64_t now = clock.load(std::memory_order_relaxed);
    if (hook.stamp.load(std::memory_order_relaxed) != now) hook.stamp.store(now, std::memory_order_relaxed);
  }

  class Queue {
   public:
    std::uint64_t oldest() const noexcept { return size_ == 0 ? no_stamp : oldest_; }

    void admit(Hook& hook, CacheClock& clock, std::size_t capacity) noexcept {
      const std::uint64_t now = clock.load(std::memory_order_relaxed);
      hook.stamp.store(now, std::memory_order_relaxed);
      if (size_++ == 0) oldest_ = now;
      file(hook, now);
      if (++admitted_ * generations >= capacity) {
        admitted_ = 0;
        clock.fetch_add(1, std::memory_order_relaxed);
      }
    }

    // Removes an entry of the oldest generation. Null if all of them have been used since, and `oldest` has moved.
    Hook* pop(const CacheClock& /*clock*/) noexcept {
      Hook* victim = nullptr;
      for (const std::uint64_t generation = oldest(); victim == nullptr && size_ != 0 && oldest_ == generation;) {
        Hook& hook = list(oldest_).pop();
        const std::uint64_t stamp = hook.stamp.load(std::memory_order_relaxed);
        if (stamp <= oldest_) {
          victim = &hook;
          --size_;
        } else {
          file(hook, stamp);
        }
        while (size_ != 0 && list(oldest_).first == nullptr) ++oldest_;
      }
      return victim;
    }

    // What `pop` will look at next, or null.
    const Hook* front() const noexcept { return lists_[oldest_ % span].first; }

   private:
    static constexpr std::size_t span = 2 * generations;

    struct List {
      void append(List other) noexcept {
        if (other.first == nullptr) return;
        (first == nullptr ? first : last->next_in_queue) = other.first;
        last = other.last;
      }

      Hook& pop() noexcept { return *std::exchange(first, first->next_in_queue); }

      Hook* first = nullptr;
      Hook* last = nullptr;
    };

    List& list(std::uint64_t generation) noexcept { return lists_[generation % span]; }

    void file(Hook& hook, std::uint64_t generation) noexcept {
      if (generation >= oldest_ + span) merge_up_to(generation - span + 1);
      hook.next_in_queue = nullptr;
      list(std::max(generation, oldest_)).append({&hook, &hook});
    }

    // Makes room for new generations by treating all up to this one as one, in their order.
    void merge_up_to(std::uint64_t generation) noexcept {
      List merged;
      for (std::uint64_t old = oldest_; old <= generation && old < oldest_ + span; ++old) {
        merged.append(std::exchange(list(old), {}));
      }
      oldest_ = generation;
      list(oldest_) = merged;
    }

    std::uint64_t oldest_ = 0;  // its list is empty only if all are
    std::size_t size_ = 0;
    std::size_t admitted_ = 0;  // since this queue last advanced the clock
    std::array<List, span> lists_;
  };
};

// The clock counts uses, so every hit writes to it. The queue is a skew heap (Sleator and Tarjan), which needs no
// memory of its own.
struct RecencyOrder {
  static constexpr std::size_t shards = 1;

  struct Hook {
    Hook* left = nullptr;
    Hook* right = nullptr;
    std::uint64_t filed = 0;  // the stamp by which it is in the heap
    std::atomic<std::uint64_t> stamp{0};
  };

  static void touch(Hook& hook, CacheClock& clock) noexcept {
    hook.stamp.store(clock.fetch_add(1, std::memory_order_relaxed), std::memory_order_relaxed);
  }

  class Queue {
   public:
    std::uint64_t oldest() const noexcept { return root_ == nullptr ? no_stamp : root_->filed; }

    void admit(Hook& hook, CacheClock& clock, std::size_t /*capacity*/) noexcept {
      touch(hook, clock);
      file(hook);
    }

    // Removes the least recently used entry. Uses during the call do not count, or busy readers could keep it going.
    Hook* pop(const CacheClock& clock) noexcept {
      const std::uint64_t began = clock.load(std::memory_order_relaxed);
      while (root_ != nullptr) {
        Hook& hook = *std::exchange(root_, meld(root_->left, root_->right));
        if (hook.filed >= began || hook.filed >= hook.stamp.load(std::memory_order_relaxed)) return &hook;
        file(hook);
      }
      return nullptr;
    }

    const Hook* front() const noexcept { return root_; }

   private:
    void file(Hook& hook) noexcept {
      hook.left = hook.right = nullptr;
      hook.filed = hook.stamp.load(std::memory_order_relaxed);
      root_ = meld(root_, &hook);
    }

    static Hook* meld(Hook* one, Hook* other) noexcept {
      Hook* root = nullptr;
      Hook** place = &root;
      while (one != nullptr && other != nullptr) {
        if (other->filed < one->filed) std::swap(one, other);
        *place = one;
        place = &one->left;
        one = std::exchange(one->right, one->left);
      }
      *place = one != nullptr ? one : other;
      return root;
    }

    Hook* root_ = nullptr;
  };
};

}  // namespace stressprim::detail
