// The uncontended cost of each operation.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <stressprim/scenarios/interner/detail/hit.hpp>
#include <stressprim/scenarios/interner/detail/singleton.hpp>

namespace stressprim::interner::detail {

template <class A>
engine::Micro::Loop micro_hit() {
  return [resident = std::make_shared<Resident<A, Hashing::good>>(resident_keys, 1)](std::uint64_t count) {
    const auto look_up = resident->lookups();
    for (std::uint64_t turn = 0; turn < count; ++turn) look_up(turn);
  };
}

// Starts afresh now and then to bound memory, so the cost includes growth and, in the end, destruction.
template <class A>
engine::Micro::Loop micro_insert() {
  return [](std::uint64_t count) {
    while (count > 0) {
      const std::uint64_t batch = std::min<std::uint64_t>(count, resident_keys);
      const auto interner = std::make_unique<A>();
      prepare<Object<0>>(*interner, batch);
      for (std::uint64_t id = 0; id < batch; ++id) checked_get<Object<0>>(*interner, parameters_of(id));
      count -= batch;
    }
  };
}

template <class A>
engine::Micro::Loop micro_singleton() {
  return [singletons = std::make_shared<Singletons<A>>()](std::uint64_t count) {
    for (std::uint64_t turn = 0; turn < count; ++turn) singletons->look_up(turn);
  };
}

template <class A>
void add_micros(engine::Registry& registry, const std::string& name) {
  registry.add(engine::Micro{primitive_name, "hit", name, &micro_hit<A>});
  registry.add(engine::Micro{primitive_name, "insert", name, &micro_insert<A>});
  if constexpr (HasSingletons<A>) registry.add(engine::Micro{primitive_name, "singleton", name, &micro_singleton<A>});
}

}  // namespace stressprim::interner::detail
