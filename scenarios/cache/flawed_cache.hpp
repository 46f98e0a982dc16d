// A small single-flight cache that is right but for one flaw.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace stressprim::cache::faults {

enum class Flaw {
  shrink_empties,
  poisoned_key,
  cleanup_waits,
  unbounded_growth,
  evicts_pending,
  failure_evicts,
  destroys_under_lock,
  dangling_value,
  relaxed_ready,
  wakes_before_storing,
  overlooks_pending,
};

template <class Key, class Value>
class FlawedCache {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool exact_capacity = true;
  static constexpr bool failure_keeps_entries = true;
  static constexpr bool nested_creation = true;
  static constexpr bool reentrant_destructors = true;

  using Create = std::function<std::optional<Value>()>;
  using Read = std::function<void(const Value&)>;

  FlawedCache(std::size_t capacity, Flaw flaw) : flaw_(flaw), capacity_(capacity) {}

  bool get_or_create(const Key& key, const Create& create, const Read& read) {
    auto [entry, is_new] = find_or_insert(key);
    if (is_new) fill(entry, create);
    await(*entry);
    if (!entry->value) return false;
    const Value& value = *entry->value;
    if (flaw_ == Flaw::dangling_value) entry.reset();
    read(value);
    return true;
  }

  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return entries_.size();
  }

  void set_capacity(std::size_t capacity) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    capacity_ = capacity;
    const bool halves = capacity * 2 == ready_count();
    evict_down_to(flaw_ == Flaw::shrink_empties && halves ? 0 : capacity, evicted);
  }

  void set_capacity_lazily(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    capacity_ = capacity;
  }

 protected:
  // A `get` that overlooks a value from when its waiters have it until it takes a place.
  bool get_if_admitted(const Key& key, const Read& read) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (capacity_ == 0 || found == entries_.end() || !(*found)->counted) return false;
    const Shared entry = *found;  // NOLINT(performance-unnecessary-copy-initialization): it is used without the lock
    lock.unlock();
    read(*entry->value);
    return true;
  }

  void drop(const Key& key) {
    Entries dropped;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end() || (flaw_ == Flaw::overlooks_pending && !(*found)->counted)) return;
    dropped.push_back(*found);
    entries_.erase(found);
  }

 private:
  struct Entry {
    Key key{};
    std::optional<Value> value;
    std::atomic<bool> settled{false};
    bool counted = false;  // under the lock: it takes a place
  };
  using Shared = std::shared_ptr<Entry>;
  using Entries = std::vector<Shared>;  // oldest first

  static void await(const Entry& entry) {
    while (!entry.settled.load(std::memory_order_acquire)) std::this_thread::yield();
  }

  void settle(Entry& entry) {
    if (flaw_ == Flaw::relaxed_ready) {
      entry.settled.store(true, std::memory_order_relaxed);
    } else {
      entry.settled.store(true, std::memory_order_release);
    }
  }

  std::pair<Shared, bool> find_or_insert(const Key& key) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    auto entry = std::make_shared<Entry>();
    entry->key = key;
    if (capacity_ == 0) return {entry, true};
    for (const Shared& other : entries_) {
      if (other->key == key) return {other, false};
    }
    if (flaw_ == Flaw::failure_evicts) evict_down_to(capacity_ - 1, evicted);
    entry->counted = flaw_ == Flaw::evicts_pending;
    entries_.push_back(entry);
    return {entry, true};
  }

  void fill(const Shared& entry, const Create& create) {
    try {
      entry->value = create();
    } catch (...) {
      if (flaw_ != Flaw::poisoned_key) remove_failed(entry);
      settle(*entry);
      throw;
    }
    if (!entry->value) remove_failed(entry);
    settle(*entry);
    if (flaw_ == Flaw::wakes_before_storing) std::this_thread::yield();
    if (entry->value) admit(entry);
  }

  void admit(const Shared& entry) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(entries_, entry) == 0) return;
    entry->counted = true;
    if (flaw_ != Flaw::unbounded_growth || ready_count() == capacity_ + 1) evict_down_to(capacity_, evicted);
    if (flaw_ == Flaw::destroys_under_lock) evicted.clear();
  }

  void remove_failed(const Shared& entry) {
    const std::lock_guard lock(mutex_);
    std::erase(entries_, entry);
    // Only a later key's, so that this is never an entry whose creator has called this one.
    if (flaw_ == Flaw::cleanup_waits && !entries_.empty() && entry->key < entries_.back()->key) await(*entries_.back());
  }

  std::size_t ready_count() const {
    return static_cast<std::size_t>(std::ranges::count(entries_, true, &Entry::counted));
  }

  // The caller destroys `evicted` after unlocking.
  void evict_down_to(std::size_t count, Entries& evicted) {
    while (ready_count() > count) {
      const auto victim = std::ranges::find(entries_, true, &Entry::counted);
      evicted.push_back(std::move(*victim));
      entries_.erase(victim);
    }
  }

  const Flaw flaw_;
  std::mutex mutex_;
  std::size_t capacity_;
  Entries entries_;
};

}  // namespace stressprim::cache::faults
