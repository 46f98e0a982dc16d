// The uncontended cost of each operation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <stressprim/scenarios/state_vector/detail/adapter.hpp>
#include <stressprim/scenarios/state_vector/detail/execute.hpp>
#include <stressprim/scenarios/state_vector/detail/value.hpp>

namespace stressprim::state_vector::detail {

inline constexpr std::size_t micro_ids = 1024;

// `loop(vector, count)` runs on a vector in which all of `micro_ids` have values.
template <class Vector, class Loop>
void add_micro(engine::Registry& registry, const std::string& operation, const std::string& name, Loop loop) {
  registry.add(engine::Micro{primitive_name, operation, name, [loop]() -> engine::Micro::Loop {
                               const auto vector = std::make_shared<Vector>();
                               create_all(*vector, micro_ids);
                               return [vector, loop](std::uint64_t count) { loop(*vector, count); };
                             }});
}

template <class Vector>
void add_read_micros(engine::Registry& registry, const std::string& name) {
  add_micro<Vector>(registry, "get", name, [](Vector& vector, std::uint64_t count) {
    auto snapshot = vector.snapshot();
    for (std::uint64_t i = 0; i < count; ++i) engine::consume((*vector.get(snapshot, i % micro_ids)).id);
  });
  const auto executions = std::make_shared<const Executions>(micro_ids, 1);
  add_micro<Vector>(registry, "execute", name, [executions](Vector& vector, std::uint64_t count) {
    const auto ids_of = executions->for_worker(0);
    for (std::uint64_t i = 0; i < count; ++i) execute_once(vector, ids_of(i));
  });
}

template <class Vector>
void add_micros(engine::Registry& registry, const std::string& name) {
  add_read_micros<Vector>(registry, name);
  add_micro<Vector>(registry, "snapshot", name, [](Vector& vector, std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
      [[maybe_unused]] const auto snapshot = vector.snapshot();
      engine::consume(i);
    }
  });
  if constexpr (HasIndex<Vector>) {
    add_micro<Vector>(registry, "index", name, [](Vector& vector, std::uint64_t count) {
      for (std::uint64_t i = 0; i < count; ++i) engine::consume((*vector[i % micro_ids]).id);
    });
  }
  if constexpr (HasErase<Vector>) {
    add_micro<Vector>(registry, "erase-and-create", name, [](Vector& vector, std::uint64_t count) {
      for (std::uint64_t i = 0; i < count; ++i) {
        const std::size_t id = i % micro_ids;
        auto snapshot = vector.snapshot();
        engine::require(vector.erase(snapshot, id), "an id that had a value could not be erased");
        auto later_snapshot = vector.snapshot();
        require_value(vector.get_or_create(later_snapshot, id, creator_of(id)), id);
      }
    });
  }
}

}  // namespace stressprim::state_vector::detail
