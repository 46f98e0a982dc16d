// Both roles on one thread: what the operations cost with no other core involved.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <stressprim/scenarios/spsc_queue/detail/adapter.hpp>
#include <stressprim/scenarios/spsc_queue/detail/items.hpp>

namespace stressprim::spsc_queue::detail {

using MicroItem = Word;
inline constexpr std::uint64_t micro_backlog = 1024;

// An operation is one item pushed and taken out again, `Backlog` at a time.
template <class Queue, std::uint64_t Backlog, bool AllAtOnce>
engine::Micro::Loop make_micro_loop() {
  return [shared = std::make_shared<Queue>()](std::uint64_t left) {
    Queue& queue = *shared;
    while (left != 0) {
      const std::uint64_t count = std::min(left, Backlog);
      for (std::uint64_t number = 0; number < count; ++number) queue.push(make_item<MicroItem>(number));
      if constexpr (AllAtOnce) {
        for (const MicroItem& item : queue.pop_all()) engine::consume(read_item(item));
      } else {
        for (std::uint64_t number = 0; number < count; ++number) {
          std::optional<MicroItem> item = queue.pop();
          engine::require(item && read_item(*item) == number, "an item was lost or delivered out of order");
        }
      }
      left -= count;
    }
  };
}

template <class Queue>
engine::Micro::Loop make_empty_pop_loop() {
  return [shared = std::make_shared<Queue>()](std::uint64_t left) {
    Queue* const queue = shared.get();
    for (; left != 0; --left) {
      // Keeps the compiler from lifting an unsynchronised queue's check out of the loop.
      asm volatile("" : : "r"(queue) : "memory");
      engine::require(!queue->pop(), "an empty queue gave an item");
    }
  };
}

template <template <class> class Adapter>
void add_micros(engine::Registry& registry, const std::string& name) {
  using Queue = Adapter<MicroItem>;
  registry.add(engine::Micro{primitive_name, "push-pop", name, &make_micro_loop<Queue, 1, false>});
  registry.add(engine::Micro{primitive_name, "push-pop-1024", name, &make_micro_loop<Queue, micro_backlog, false>});
  registry.add(engine::Micro{primitive_name, "pop-empty", name, &make_empty_pop_loop<Queue>});
  if constexpr (HasPopAll<Queue>) {
    registry.add(
        engine::Micro{primitive_name, "push-pop-all-1024", name, &make_micro_loop<Queue, micro_backlog, true>});
  }
}

}  // namespace stressprim::spsc_queue::detail
