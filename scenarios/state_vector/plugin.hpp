// Registers a state vector with every command.
//
//   template <class T>
//   struct Mine {
//     using Snapshot = ...;  // an empty struct will do
//     Snapshot snapshot();
//     // Any pointer will do. `create()` returns a std::optional<T>; if that is empty, return null. It may also throw.
//     T* get_or_create(Snapshot&, std::size_t id, auto&& create);
//     T* get(Snapshot&, std::size_t id);  // null if absent
//
//     // Optional:
//     bool erase(Snapshot&, std::size_t id);  // false if absent
//     T* operator[](std::size_t id);          // with `erase`, something that keeps the value alive
//     void reserve(std::size_t count);
//     static constexpr bool nested_creation = true;              // a creator may use the vector, but for its own id
//     static constexpr bool independent_creation = true;         // a creator holds up only those who want its id
//     static constexpr bool refuses_huge_ids = true;             // the largest id is a failure that changes nothing
//     static constexpr bool survives_allocation_failure = true;  // std::bad_alloc leaves every id as it was
//     static constexpr bool built_with_room = true;              // `Mine(count)` reserves, and every id is absent
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::state_vector::add<Mine>(registry, "mine"); }
#pragma once

#include <string>

#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/state_vector/detail/loops.hpp>
#include <stressprim/scenarios/state_vector/detail/subject.hpp>

namespace stressprim::state_vector {

template <template <class> class Adapter>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  using namespace detail;
  if constexpr (adapter_fits<Adapter<check::Tracked>, check::Tracked>()) {
    check::detail::add_implementation(registry, primitive_name, name, about,
                                      check::detail::factory<Subject<Adapter<check::Tracked>>>);
    if constexpr (engine::timed_loops) registry.bind(primitive_name, name, &loops_of<Adapter<Value>>);
  }
}

}  // namespace stressprim::state_vector
