// oneTBB's containers as state vectors. Neither can erase a value that a reader may hold, so neither offers `erase`.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include <oneapi/tbb/concurrent_hash_map.h>
#include <oneapi/tbb/concurrent_vector.h>

#include <stressprim/scenarios/state_vector/detail/adapter.hpp>

namespace stressprim::state_vector {

template <class T>
class TbbVector {
 public:
  struct Snapshot {};

  static constexpr bool independent_creation = true;

  Snapshot snapshot() { return {}; }

  T* get_or_create(Snapshot&, std::size_t id, auto&& create) {
    if (T* value = (*this)[id]) return value;
    reserve(id + 1);
    Slot& slot = slots_[id];
    try {
      std::call_once(slot.once, [&] {
        std::optional<T> made = create();
        if (!made) throw Refused();
        slot.value.emplace(std::move(*made));
        slot.ready.store(true, std::memory_order_release);
      });
    } catch (const Refused&) {
      return nullptr;
    }
    return &*slot.value;
  }

  T* get(Snapshot&, std::size_t id) { return (*this)[id]; }

  T* operator[](std::size_t id) {
    if (id >= constructed_.load(std::memory_order_acquire)) return nullptr;
    Slot& slot = slots_[id];
    return slot.ready.load(std::memory_order_acquire) ? &*slot.value : nullptr;
  }

  // The vector's own size counts slots that another thread is still constructing, so growth is published here.
  void reserve(std::size_t count) {
    if (count <= constructed_.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(growing_);
    slots_.grow_to_at_least(std::bit_ceil(count));
    constructed_.store(slots_.size(), std::memory_order_release);
  }

 private:
  struct Refused {};  // an exception is the only way to leave a once_flag unset

  struct Slot {
    std::atomic<bool> ready{false};
    std::once_flag once;
    std::optional<T> value;
  };

  tbb::concurrent_vector<Slot> slots_;
  std::atomic<std::size_t> constructed_{0};
  std::mutex growing_;
};

template <class T>
class TbbHashMap {
 public:
  struct Snapshot {};

  Snapshot snapshot() { return {}; }

  const T* get_or_create(Snapshot&, std::size_t id, auto&& create) {
    typename Map::accessor entry;
    map_.insert(entry, id);
    if (!entry->second) {
      std::optional<T> made = create();
      if (!made) return nullptr;
      entry->second.emplace(std::move(*made));
    }
    return &*entry->second;
  }

  const T* get(Snapshot&, std::size_t id) { return (*this)[id]; }

  const T* operator[](std::size_t id) {
    typename Map::const_accessor entry;
    return map_.find(entry, id) && entry->second ? &*entry->second : nullptr;
  }

 private:
  using Map = tbb::concurrent_hash_map<std::size_t, std::optional<T>>;
  Map map_;
};

}  // namespace stressprim::state_vector
