// Eviction in exactly the order of last use.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <stressprim/core/detail/cache_order.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

// The clock counts uses, so every hit writes to it. The queue is a skew heap (Sleator and Tarjan), which needs no
// memory of its own.
struct RecencyOrder {
  static constexpr std::size_t shards = 1;

  struct Hook {
    Hook* left = nullptr;
    Hook* right = nullptr;
    std::uint64_t queued_stamp = 0;  // the stamp by which it is in the heap
    std::atomic<std::uint64_t> stamp{0};
  };

  static void touch(Hook& hook, CacheClock& clock) noexcept {
    hook.stamp.store(clock.fetch_add(1, std::memory_order_relaxed), std::memory_order_relaxed);
  }

  class Queue {
   public:
    std::uint64_t oldest() const noexcept { return root_ == nullptr ? no_stamp : root_->queued_stamp; }

    void make_room(std::size_t /*entries*/, SpinLock& /*lock*/) noexcept {}

    void admit(Hook& hook, CacheClock& clock, std::size_t /*capacity*/) noexcept {
      touch(hook, clock);
      enqueue(hook);
    }

    // Removes the least recently used entry. Uses during the call do not count, or busy readers could keep it going.
    Hook* pop(const CacheClock& clock) noexcept {
      const std::uint64_t began = clock.load(std::memory_order_relaxed);
      while (root_ != nullptr) {
        Hook& hook = *std::exchange(root_, meld(root_->left, root_->right));
        if (hook.queued_stamp >= began || hook.queued_stamp >= hook.stamp.load(std::memory_order_relaxed)) return &hook;
        enqueue(hook);
      }
      return nullptr;
    }

    const Hook* front() const noexcept { return root_; }

    // Takes out the entries for which `take(hook)` is true.
    void remove_if(auto&& take) noexcept {
      for (Hook* rest = std::exchange(root_, nullptr); rest != nullptr;) {
        Hook& hook = *std::exchange(rest, meld(rest->left, rest->right));
        if (!take(hook)) enqueue(hook);
      }
    }

   private:
    void enqueue(Hook& hook) noexcept {
      hook.left = hook.right = nullptr;
      hook.queued_stamp = hook.stamp.load(std::memory_order_relaxed);
      root_ = meld(root_, &hook);
    }

    static Hook* meld(Hook* one, Hook* other) noexcept {
      Hook* root = nullptr;
      Hook** place = &root;
      while (one != nullptr && other != nullptr) {
        if (other->queued_stamp < one->queued_stamp) std::swap(one, other);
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
