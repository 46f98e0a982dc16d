// One queue under measurement, with what its two ends keep: numbering, a limit on the items in flight, and the checks
// that each arrives once and in order.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/spsc_queue/detail/adapter.hpp>
#include <stressprim/scenarios/spsc_queue/detail/items.hpp>

namespace stressprim::spsc_queue::detail {

// The kinds of every scenario that uses a lane, in the order of their names.
enum LaneKind : engine::Kind { pushed, received, handed_off };

template <class Queue, class Item>
class Lane {
 public:
  static constexpr std::uint64_t most_in_flight = 64 * 1024;

  // Producer: pushes up to `count` items, as the limit allows, and returns how many.
  template <class Probe>
  [[gnu::always_inline]] std::uint64_t send(Probe& probe, std::uint64_t count) {
    const std::uint64_t first = sent_;
    if (first + count > may_send_) may_send_ = acknowledged_.load(std::memory_order_relaxed) + most_in_flight;
    const std::uint64_t end = std::min(first + count, may_send_);
    if (Probe::timed && first == 0) origin_ = probe.now();
    for (std::uint64_t number = first; number != end; ++number) {
      probe.operation([&](engine::Nanoseconds due) __attribute__((always_inline)) {
        queue_->push(make_item<Item>(Probe::timed ? stamp(number, due) : number));
        return pushed;
      });
    }
    sent_ = end;
    if (end == first) probe.give_way();
    return end - first;
  }

  // Consumer: makes up to `attempts` pops, and returns how many found an item. With `UntilEmpty`, the first that finds
  // nothing is the last.
  template <bool UntilEmpty, class Probe>
  [[gnu::always_inline]] std::uint64_t pop(Probe& probe, std::uint64_t attempts) {
    std::uint64_t number = received_;
    for (; attempts != 0; --attempts) {
      std::uint64_t word = 0;
      const engine::Kind kind = probe.unpaced([&]() __attribute__((always_inline)) -> engine::Kind {
        // Not const, which would make GCC pass it through memory at several times the cost of the pop.
        std::optional<Item> item = queue_->pop();
        if (!item) return engine::idle;
        word = read_item(*item);
        return received;
      });
      if (kind != engine::idle) [[likely]] {
        accept(probe, word, number++);
      } else if (UntilEmpty || probe.oversubscribed()) {
        break;
      }
    }
    return acknowledge(number);
  }

  // Consumer: takes all that there is, and returns how many.
  template <class Probe>
  [[gnu::always_inline]] std::uint64_t collect(Probe& probe) {
    if constexpr (HasPopAll<Queue>) {
      const engine::Nanoseconds start = Probe::timed ? probe.now() : 0;
      auto batch = queue_->pop_all();
      if (std::ranges::begin(batch) == std::ranges::end(batch)) return 0;
      probe.record(received, start);
      std::uint64_t number = received_;
      for (const Item& item : batch) accept(probe, read_item(item), number++);
      return acknowledge(number);
    } else {
      return pop<true>(probe, most_in_flight);
    }
  }

  // Once both ends have stopped.
  void require_all_delivered() {
    while (const std::optional<Item> item = queue_->pop()) {
      engine::require(received_ != sent_ && (read_item(*item) ^ received_++) % stamp_unit == 0, out_of_order);
    }
    engine::require(received_ == sent_, "an item that was pushed never arrived");
  }

  Queue& queue() { return *queue_; }
  void destroy_queue() { queue_.reset(); }

 private:
  static constexpr const char* out_of_order = "an item was lost, repeated or delivered out of order";

  // In the latency pass a word holds the time at which its item was due, above the low bits of its number.
  static constexpr int number_bits = 17;
  static constexpr std::uint64_t stamp_unit = std::uint64_t{1} << number_bits;
  static_assert(stamp_unit > most_in_flight);

  std::uint64_t stamp(std::uint64_t number, engine::Nanoseconds due) const {
    return static_cast<std::uint64_t>(due - origin_) * stamp_unit + number % stamp_unit;
  }

  template <class Probe>
  [[gnu::always_inline]] void accept(Probe& probe, std::uint64_t word, std::uint64_t number) const {
    if constexpr (Probe::timed) {
      engine::require((word ^ number) % stamp_unit == 0, out_of_order);
      probe.record(handed_off, origin_ + (static_cast<engine::Nanoseconds>(word) >> number_bits));
    } else {
      engine::require(word == number, out_of_order);
    }
  }

  std::uint64_t acknowledge(std::uint64_t number) {
    const std::uint64_t count = number - received_;
    if (count == 0) return 0;
    received_ = number;
    // Relaxed, so that the harness lends the queue no synchronisation.
    acknowledged_.store(number, std::memory_order_relaxed);
    return count;
  }

  static constexpr std::size_t line = stressprim::detail::cache_line;
  alignas(std::max(line, alignof(Queue))) std::optional<Queue> queue_{std::in_place};
  alignas(line) std::uint64_t sent_ = 0;
  std::uint64_t may_send_ = most_in_flight;
  alignas(line) std::uint64_t received_ = 0;
  std::atomic<std::uint64_t> acknowledged_{0};
  alignas(line) engine::Nanoseconds origin_ = 0;  // set before the first item is pushed
};

// The producer's part where it sends without a break. Only deliveries count as operations.
template <class AnyLane, class Probe>
[[gnu::always_inline]] inline void produce(AnyLane& lane, Probe& probe) {
  while (const std::size_t steps = probe.next(0)) lane.send(probe, steps);
}

// The consumer's part where it polls one lane.
template <class AnyLane, class Probe>
[[gnu::always_inline]] inline void consume(AnyLane& lane, Probe& probe) {
  probe.follow();
  std::uint64_t delivered = 0;
  while (const std::size_t steps = probe.next(delivered)) {
    delivered = lane.template pop<false>(probe, steps);
    if (delivered != steps) probe.give_way();
  }
}

}  // namespace stressprim::spsc_queue::detail
