// oneTBB's concurrent_lru_cache, a preview feature. Its capacity counts only entries that are not in use.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#define TBB_PREVIEW_CONCURRENT_LRU_CACHE 1
#include <oneapi/tbb/concurrent_lru_cache.h>

namespace stressprim::cache {

template <class Key, class Value>
class TbbAdapter {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool independent_creation = true;
  static constexpr bool nested_creation = true;
  static constexpr bool creators_must_succeed = true;  // it cannot remove an entry

  // It cannot do without a history: at 0 it would evict from an empty list.
  explicit TbbAdapter(std::size_t capacity) : cache_(&run_creator, capacity == 0 ? 1 : capacity) {}

  bool get_or_create(const Key& key, auto&& create, auto&& read) {
    const Creator creator = std::ref(create);
    current_creator = &creator;
    auto handle = cache_[key];
    read(handle.value().value());
    return true;
  }

 private:
  using Creator = std::function<std::optional<Value>()>;

  // The cache has one creating function for its lifetime, which it runs on the caller's thread.
  static std::optional<Value> run_creator(Key /*key*/) { return (*current_creator)(); }

  static inline thread_local const Creator* current_creator = nullptr;
  tbb::concurrent_lru_cache<Key, std::optional<Value>> cache_;
};

}  // namespace stressprim::cache
