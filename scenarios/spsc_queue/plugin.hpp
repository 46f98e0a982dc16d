// Registers a single-producer, single-consumer queue with every command.
//
//   template <class T>
//   struct MyQueue {
//     void push(T&& item);     // one thread at a time; never waits for the consumer
//     std::optional<T> pop();  // one thread at a time; never blocks
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::spsc_queue::add<MyQueue>(registry, "mine"); }
//
// Order, no false empty and the destruction of leftovers are always checked. So is each of these that the adapter has:
//
//   void clear();     // consumer: drops what was visible at the call
//   Range pop_all();  // consumer: takes it, as any range of T
//   static constexpr bool survives_allocation_failure = true;  // std::bad_alloc changes neither queue nor item
//   static constexpr bool survives_self_move = true;           // so does moving pop_all's result to itself
//   static constexpr bool returns_memory = true;               // an emptied queue keeps at most 1 MiB
//   static constexpr std::size_t slots_per_block = ...;        // reports then count rollovers
//
// Every T can be default-constructed, copied and moved.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/spsc_queue/detail/adapter.hpp>
#include <stressprim/scenarios/spsc_queue/detail/burst.hpp>
#include <stressprim/scenarios/spsc_queue/detail/drain.hpp>
#include <stressprim/scenarios/spsc_queue/detail/micro.hpp>
#include <stressprim/scenarios/spsc_queue/detail/ping_pong.hpp>
#include <stressprim/scenarios/spsc_queue/detail/stream.hpp>
#include <stressprim/scenarios/spsc_queue/detail/subject.hpp>

namespace stressprim::spsc_queue {

// True for the items of the short programs of `stress` and `explore`. These never fill a block of ordinary size, so an
// adapter should then choose blocks of about two items.
template <class T>
inline constexpr bool is_checked_item = std::is_same_v<T, detail::CheckedItem>;

namespace detail {

template <template <class, class> class Workload, template <class> class Adapter>
std::unique_ptr<engine::Workload> make_for_item_bytes(const engine::Setup& setup) {
  const std::int64_t bytes = setup.params.integer("item_bytes");
  if (bytes == 8) return engine::make_workload<Workload<Adapter<Word>, Word>>(setup);
  if (bytes == 48) return engine::make_workload<Workload<Adapter<Words<48>>, Words<48>>>(setup);
  return engine::make_workload<Workload<Adapter<Words<64>>, Words<64>>>(setup);
}

template <template <class> class Adapter>
void add_workloads(engine::Registry& registry, const std::string& name) {
  registry.add(engine::Binding{primitive_name, "stream", name, &make_for_item_bytes<Stream, Adapter>});
  registry.add(engine::Binding{primitive_name, "drain", name, &make_for_item_bytes<Drain, Adapter>});
  engine::add_workload<PingPong<Adapter<Word>>>(registry, primitive_name, "ping-pong", name);
  engine::add_workload<Burst<Adapter<Event>>>(registry, primitive_name, "burst", name);
}

}  // namespace detail

template <template <class> class Adapter>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  if constexpr (detail::adapter_fits<Adapter<detail::CheckedItem>, detail::CheckedItem>()) {
    detail::add_subject<Adapter>(registry, name, std::move(about));
    if constexpr (engine::timed_loops) {
      detail::add_workloads<Adapter>(registry, name);
      detail::add_micros<Adapter>(registry, name);
    }
  }
}

}  // namespace stressprim::spsc_queue
