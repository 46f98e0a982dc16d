// The memory of destroyed entries, kept for the next misses. A whole batch is freed at once, which overflows the
// per-thread cache of glibc's allocator: without this, a quarter of a miss's instructions go there.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/reclamation.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

// Call its methods without their shard's lock, which they take.
class CacheSpares {
 public:
  // Null if there is none.
  Retired* take(SpinLock& lock) noexcept {
    if (!may_have_any_.load(std::memory_order_relaxed)) return nullptr;
    const std::lock_guard locked(lock);
    if (blocks_.empty()) {
      may_have_any_.store(false, std::memory_order_relaxed);
      return nullptr;
    }
    Retired* const block = blocks_.pop();
    prefetch_for_write(block->next_retired);
    return block;
  }

  // Keeps the longer of its own list and this one, and returns the other.
  [[nodiscard]] RetiredList restock(RetiredList blocks, SpinLock& lock) noexcept {
    if (blocks.empty()) return blocks;
    const std::lock_guard locked(lock);
    if (blocks_.size() < blocks.size()) std::swap(blocks_, blocks);
    may_have_any_.store(true, std::memory_order_relaxed);
    return blocks;
  }

 private:
  RetiredList blocks_;
  std::atomic<bool> may_have_any_{false};  // so that a cache that is filling takes no lock to ask
};

}  // namespace stressprim::detail
