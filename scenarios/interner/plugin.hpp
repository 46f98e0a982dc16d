// Registers an interner. docs/primitives/interner.md has the further operations and the guarantees.
//
//   struct Mine {
//     template <class T> void register_type();
//     template <class T> const T* get(const typename T::Key& key);
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::interner::add<Mine>(registry, "mine"); }
#pragma once

#include <string>
#include <utility>

#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/interner/detail/adapter.hpp>
#include <stressprim/scenarios/interner/detail/hit.hpp>
#include <stressprim/scenarios/interner/detail/insert.hpp>
#include <stressprim/scenarios/interner/detail/micro.hpp>
#include <stressprim/scenarios/interner/detail/nested.hpp>
#include <stressprim/scenarios/interner/detail/singleton.hpp>
#include <stressprim/scenarios/interner/detail/subject.hpp>

namespace stressprim::interner {

namespace detail {

template <class A>
void add_subject(engine::Registry& registry, const std::string& name, engine::About about) {
  registry.add(engine::Implementation{primitive_name, name, std::move(about), check::subject<Subject<A>>()});
}

template <class A>
void add_workloads(engine::Registry& registry, const std::string& name) {
  engine::add_workload<Hit<A, Hashing::good>>(registry, primitive_name, "hit", name);
  engine::add_workload<Insert<A>>(registry, primitive_name, "insert", name);
  engine::add_workload<Nested<A>>(registry, primitive_name, "nested", name);
  engine::add_workload<Hit<A, Hashing::poor>>(registry, primitive_name, "collide", name);
  if constexpr (HasSingletons<A>) {
    engine::add_workload<Singletons<A>>(registry, primitive_name, "singleton", name);
  } else {
    engine::add_unsupported(registry, primitive_name, "singleton", name, "it has no singletons");
  }
}

}  // namespace detail

template <class A>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  if constexpr (detail::check_adapter<A>()) {
    detail::add_subject<A>(registry, name, std::move(about));
    if constexpr (engine::timed_loops) {
      detail::add_workloads<A>(registry, name);
      detail::add_micros<A>(registry, name);
    }
  }
}

}  // namespace stressprim::interner
