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

struct MicroRequest {
  [[gnu::always_inline]] void operator()(auto& cache, const Id& key) { client.request(cache, key); }

  Client<Id> client;
};

template <bool Present>
struct MicroGet {
  [[gnu::always_inline]] void operator()(auto& cache, Id key) const {
    const bool found = cache.get(Present ? key : ~key, [](const Payload& value) { engine::consume(value.owner); });
    engine::require(found == Present, "get lost a key, or found one that was never created");
  }
};

// Performs the operation on `Keys` keys in turn, the first `Filled` of which have been inserted.
template <class Cache, class Operation, std::size_t Filled = micro_residents, std::size_t Keys = Filled>
engine::Micro::Loop make_micro_loop() {
  auto shared = std::make_shared<Cache>(micro_capacity);
  const std::vector<Id> all = make_keys<Id>(Keys, 1);
  Client<Id> client;
  for (std::size_t index = 0; index < Filled; ++index) client.request(*shared, all[index]);
  return [shared, all, next = Filled](std::uint64_t left) mutable {
    Cache& cache = *shared;
    const Id* const keys = all.data();
    Operation operation;
    std::size_t index = next;
    for (; left != 0; --left) operation(cache, keys[index++ % Keys]);
    next = index;
  };
}

template <class Cache>
void add_hit_micro(engine::Registry& registry, const std::string& name) {
  registry.add(engine::Micro{primitive_name, "hit", name, &make_micro_loop<Cache, MicroRequest>});
}

template <class Cache>
void add_micros(engine::Registry& registry, const std::string& name) {
  add_hit_micro<Cache>(registry, name);
  // A key is long gone when its turn comes again, so each request creates and evicts.
  registry.add(engine::Micro{primitive_name, "miss", name,
                             &make_micro_loop<Cache, MicroRequest, micro_capacity, 16 * micro_capacity>});
  if constexpr (HasGet<Cache>) {
    registry.add(engine::Micro{primitive_name, "get", name, &make_micro_loop<Cache, MicroGet<true>>});
    registry.add(engine::Micro{primitive_name, "get-absent", name, &make_micro_loop<Cache, MicroGet<false>>});
  }
}

}  // namespace stressprim::cache::detail
