// The design of oneDNN's lru_cache_t: a map of shared futures under one reader-writer lock, evicting by a scan for the
// oldest time stamp. It is mended in four ways: shrinking evicts only the excess, an insertion evicts all of it, a
// pending entry is never a victim, and a failure of either kind removes just its own entry.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>
#include <utility>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::cache {

// `Stamp` can be a counter, to make the order of eviction repeatable.
template <class Key, class Value, std::uint64_t (*Stamp)() = stressprim::detail::time_stamp>
class ReferenceCache {
 public:
  using Pointer = std::shared_ptr<const Value>;  // null for a failure

  explicit ReferenceCache(std::size_t capacity) : capacity_(capacity) {}

  template <class Create>
  Pointer get_or_create(const Key& key, Create&& create) {
    std::promise<Pointer> promise;
    const Lookup found = find_or_insert(key, promise.get_future().share());
    if (found.existing.valid()) return found.existing.get();
    if (found.inserted == nullptr) return create();

    Pointer value;
    try {
      value = create();
    } catch (...) {
      erase(key);
      promise.set_exception(std::current_exception());
      throw;
    }
    if (value) {
      // Release: pairs with the acquire in `evict_excess`, which may then destroy the entry.
      found.inserted->pending.store(false, std::memory_order_release);
    } else {
      erase(key);
    }
    promise.set_value(value);
    return value;
  }

  Pointer get(const Key& key) {
    std::shared_lock lock(mutex_);
    const Future future = capacity_ == 0 ? Future() : use(key);
    lock.unlock();
    try {
      return future.valid() ? future.get() : nullptr;
    } catch (...) {
      return nullptr;  // another call's creator threw
    }
  }

  // Pending entries count.
  std::size_t size() const {
    const std::shared_lock lock(mutex_);
    return entries_.size();
  }

  std::size_t capacity() const {
    const std::shared_lock lock(mutex_);
    return capacity_;
  }

  void set_capacity(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    capacity_ = capacity;
    evict_excess();
  }

  void set_capacity_lazily(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    capacity_ = capacity;
  }

 private:
  using Future = std::shared_future<Pointer>;

  struct Entry {
    explicit Entry(Future result) : future(std::move(result)) {}

    Future future;
    std::atomic<std::uint64_t> stamp{Stamp()};
    std::atomic<bool> pending{true};
  };

  // Neither, at capacity 0.
  struct Lookup {
    Future existing{};
    Entry* inserted = nullptr;
  };

  Lookup find_or_insert(const Key& key, Future&& future) {
    {
      const std::shared_lock lock(mutex_);
      if (capacity_ == 0) return {};
      if (Future existing = use(key); existing.valid()) return {std::move(existing)};
    }
    const std::lock_guard lock(mutex_);
    if (capacity_ == 0) return {};
    if (Future existing = use(key); existing.valid()) return {std::move(existing)};
    Entry& entry = entries_.try_emplace(key, std::move(future)).first->second;
    evict_excess();
    return {.inserted = &entry};
  }

  // Under either lock.
  Future use(const Key& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return {};
    found->second.stamp.store(Stamp(), std::memory_order_relaxed);
    return found->second.future;
  }

  void erase(const Key& key) {
    const std::lock_guard lock(mutex_);
    entries_.erase(key);
  }

  void evict_excess() {
    while (entries_.size() > capacity_) {
      auto victim = entries_.end();
      std::uint64_t oldest = UINT64_MAX;
      for (auto candidate = entries_.begin(); candidate != entries_.end(); ++candidate) {
        const std::uint64_t stamp = candidate->second.stamp.load(std::memory_order_relaxed);
        // Acquire: pairs with the release in `get_or_create`.
        if (stamp >= oldest || candidate->second.pending.load(std::memory_order_acquire)) continue;
        oldest = stamp;
        victim = candidate;
        if (capacity_ == 0) break;  // all must go, so any order will do
      }
      if (victim == entries_.end()) return;
      entries_.erase(victim);
    }
  }

  mutable std::shared_mutex mutex_;
  std::size_t capacity_;
  std::unordered_map<Key, Entry> entries_;
};

}  // namespace stressprim::cache
