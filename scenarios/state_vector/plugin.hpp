// Puts your own state vector under `run`, `stress`, `explore` and `micro`.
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
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::state_vector::add<Mine>(registry, "mine"); }
#pragma once

#include <string>
#include <utility>

#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/state_vector/detail/adapter.hpp>
#include <stressprim/scenarios/state_vector/detail/erase.hpp>
#include <stressprim/scenarios/state_vector/detail/execute.hpp>
#include <stressprim/scenarios/state_vector/detail/fill.hpp>
#include <stressprim/scenarios/state_vector/detail/flaky.hpp>
#include <stressprim/scenarios/state_vector/detail/micro.hpp>
#include <stressprim/scenarios/state_vector/detail/subject.hpp>

namespace stressprim::state_vector {

namespace detail {

template <template <class> class Adapter>
void add_checked(engine::Registry& registry, const std::string& name, engine::About about) {
  registry.add(engine::Implementation{primitive_name, name, std::move(about),
                                      check::subject<Subject<Adapter<check::Tracked>>>()});
}

template <class Vector>
void add_timed(engine::Registry& registry, const std::string& name) {
  engine::add_workload<Execute<Vector>>(registry, primitive_name, "execute", name);
  engine::add_workload<Fill<Vector>>(registry, primitive_name, "fill", name);
  engine::add_workload<Flaky<Vector>>(registry, primitive_name, "flaky", name);
  if constexpr (HasErase<Vector>) {
    engine::add_workload<Erase<Vector>>(registry, primitive_name, "erase", name);
  } else {
    engine::add_unsupported(registry, primitive_name, "erase", name, "it has no erase");
  }
  add_micros<Vector>(registry, name);
}

}  // namespace detail

template <template <class> class Adapter>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  if constexpr (detail::check_adapter<Adapter<check::Tracked>, check::Tracked>()) {
    detail::add_checked<Adapter>(registry, name, std::move(about));
    if constexpr (engine::timed_loops) detail::add_timed<Adapter<detail::Value>>(registry, name);
  }
}

}  // namespace stressprim::state_vector
