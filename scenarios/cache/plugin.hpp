// Registers a cache with every command.
//
//   template <class Key, class Value>
//   struct MyCache {
//     explicit MyCache(std::size_t capacity);
//     // `create()` returns a std::optional<Value>, empty for a failure, or throws. Call `read(value)` and return true,
//     // or return false for a failure; let an exception through.
//     bool get_or_create(const Key& key, auto&& create, auto&& read);
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::cache::add<MyCache>(registry, "mine"); }
//
// Always checked: a key gives only values created for it, no failure is cached, and each value is destroyed once and
// not while it is read. So is each of these that the adapter has:
//
//   bool get(const Key& key, auto&& read);           // never creates
//   std::size_t size();
//   std::size_t capacity();
//   void set_capacity(std::size_t capacity);         // evicts the excess
//   void set_capacity_lazily(std::size_t capacity);  // leaves it to the next insertion
//
// and each of these that it declares, as in `static constexpr bool single_flight = true;`
//
//   single_flight                one creator runs for a key at a time, and other callers share its result
//   get_waits                    so does `get`
//   exact_capacity               nothing is evicted while entries fit, the excess is, and capacity 0 keeps nothing
//   failure_keeps_entries        a creation that fails evicts nothing
//   independent_creation         a slow creator holds up no call for another key
//   nested_creation              a creator may use the cache
//   detects_recursion            a creator that asks for its own key gets a failure
//   reentrant_destructors        a value's destructor may use the cache
//   survives_allocation_failure  std::bad_alloc changes nothing
//
// These declare limits: `creators_must_succeed`, `frees_late` (values may outlive the cache), and
// `static constexpr std::size_t max_key_bytes`. A Key is a std::uint64_t or, unless that limit is 8, a std::string.
// Every Value can be copied and moved.
#pragma once

#include <string>
#include <utility>

#include <stressprim/scenarios/cache/detail/adapter.hpp>
#include <stressprim/scenarios/cache/detail/flaky.hpp>
#include <stressprim/scenarios/cache/detail/lookups.hpp>
#include <stressprim/scenarios/cache/detail/micro.hpp>
#include <stressprim/scenarios/cache/detail/nested.hpp>
#include <stressprim/scenarios/cache/detail/resize.hpp>
#include <stressprim/scenarios/cache/detail/stampede.hpp>
#include <stressprim/scenarios/cache/detail/subject.hpp>
#include <stressprim/scenarios/cache/detail/trace.hpp>
#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::cache {
namespace detail {

template <class Workload, bool Supported>
void add_workload_if(engine::Registry& registry, const char* scenario, const std::string& name, const char* otherwise) {
  if constexpr (Supported) {
    engine::add_workload<Workload>(registry, primitive_name, scenario, name);
  } else {
    engine::add_unsupported(registry, primitive_name, scenario, name, otherwise);
  }
}

template <template <class, class> class Adapter>
void add_workloads(engine::Registry& registry, const std::string& name) {
  using Cache = Adapter<Id, Payload>;
  registry.add(engine::Binding{primitive_name, "hit", name, &make_lookups<Adapter, 1>});
  registry.add(engine::Binding{primitive_name, "churn", name, &make_lookups<Adapter, keys_per_place_in_churn>});
  engine::add_workload<Stampede<Cache>>(registry, primitive_name, "stampede", name);
  add_workload_if<Flaky<Cache>, !CreatorsMustSucceed<Cache>>(registry, "flaky", name, "its creators must succeed");
  add_workload_if<Resize<Cache>, HasSetCapacity<Cache>>(registry, "resize", name, "it has no set_capacity");
  add_workload_if<Nested<Cache>, NestedCreation<Cache>>(registry, "nested", name,
                                                        "it does not declare nested_creation");
  engine::add_workload<Trace<Cache>>(registry, primitive_name, "trace", name);
}

}  // namespace detail

template <template <class, class> class Adapter>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  if constexpr (detail::adapter_fits<Adapter<detail::Id, detail::CheckedValue>, detail::CheckedValue>()) {
    detail::add_subject<Adapter>(registry, name, std::move(about));
    if constexpr (engine::timed_loops) {
      detail::add_workloads<Adapter>(registry, name);
      detail::add_micros<Adapter<detail::Id, detail::Payload>>(registry, name);
    }
  }
}

}  // namespace stressprim::cache
