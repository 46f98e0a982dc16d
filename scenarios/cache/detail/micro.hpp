// What each operation costs on one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline constexpr std::size_t micro_capacity = 1024;
// Half of the capacity, so that the keys stay in a cache whose shards fill unevenly.
inline constexpr std::size_t micro_residents = micro_capacity / 2;

// Performs `operation(cache, key)` on the first `Keys` keys in turn, the first `Filled` of which have been inserted.
template <class Cache, std::size_t Filled, std::size_t Keys, class Operation>
engine::Micro::Loop make_micro_loop(Operation operation) {
  auto shared = std::make_shared<Cache>(micro_capacity);
  const std::vector<Id> all = make_keys<Id>(Keys, 1);
  for (std::size_t index = 0; index < Filled; ++index) request(*shared, all[index], [] {});
  return [shared, all, operation, next = Filled](std::uint64_t left) mutable {
    Cache& cache = *shared;
    const Id* const keys = all.data();
    std::size_t index = next;
    for (; left != 0; --left) operation(cache, keys[index++ % Keys]);
    next = index;
  };
}

template <class Cache>
void add_hit_micro(engine::Registry& registry, const std::string& name) {
  registry.add(engine::Micro{primitive_name, "hit", name, [] {
                               return make_micro_loop<Cache, micro_residents, micro_residents>(
                                   [](Cache& cache, const Id& key) { request(cache, key, [] {}); });
                             }});
}

// Each request misses and evicts: a key is long gone when its turn comes again.
template <class Cache>
engine::Micro::Loop make_miss_loop() {
  return make_micro_loop<Cache, micro_capacity, 16 * micro_capacity>(
      [](Cache& cache, const Id& key) { request(cache, key, [] {}); });
}

template <class Cache, bool Present>
engine::Micro::Loop make_get_loop() {
  return make_micro_loop<Cache, micro_residents, micro_residents>([](Cache& cache, Id key) {
    const bool found = cache.get(Present ? key : ~key, [](const Payload& value) { engine::consume(value.owner); });
    engine::require(found == Present, "get lost a key, or found one that was never created");
  });
}

template <class Cache>
void add_micros(engine::Registry& registry, const std::string& name) {
  add_hit_micro<Cache>(registry, name);
  registry.add(engine::Micro{primitive_name, "miss", name, &make_miss_loop<Cache>});
  if constexpr (HasGet<Cache>) {
    registry.add(engine::Micro{primitive_name, "get", name, &make_get_loop<Cache, true>});
    registry.add(engine::Micro{primitive_name, "get-absent", name, &make_get_loop<Cache, false>});
  }
}

}  // namespace stressprim::cache::detail
