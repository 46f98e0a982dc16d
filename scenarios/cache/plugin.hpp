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
//   invalidates                  `invalidate(key)` drops the value, and no creation that began before is cached
//
// These declare limits: `creators_must_succeed`, `frees_late` (values may outlive the cache), and
// `static constexpr std::size_t max_key_bytes`. A Key is a std::uint64_t or, unless that limit is 8, a std::string.
// Every Value can be copied and moved.
#pragma once

#include <string>

#include <stressprim/scenarios/cache/detail/loops.hpp>
#include <stressprim/scenarios/cache/detail/subject.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::cache {

template <template <class, class> class Adapter>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  using namespace detail;
  if constexpr (adapter_fits<Adapter<Id, CheckedValue>, CheckedValue>()) {
    check::detail::add_implementation(registry, primitive_name, name, about,
                                      check::detail::factory<Subject<Adapter<Id, CheckedValue>>>);
    if constexpr (engine::timed_loops) registry.bind(primitive_name, name, &loops_of<Adapter>);
  }
}

}  // namespace stressprim::cache
