#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <malloc.h>

#include <stressprim/scenarios/spsc_queue/detail/items.hpp>
#include <stressprim/scenarios/spsc_queue/detail/lane.hpp>

namespace stressprim::spsc_queue::detail {

inline engine::Scenario burst_scenario() {
  return {.primitive = primitive_name,
          .name = "burst",
          .description = "Pairs pass events that hold a string, in bursts with idle gaps; memory must come back",
          .kinds = {"push", "pop", "handoff"},
          .params = {{.name = "burst", .description = "Events in a burst", .initial = std::int64_t{16384}, .min = 1},
                     {.name = "gap_us",
                      .description = "Microseconds between bursts",
                      .initial = std::int64_t{100},
                      .max = 1'000'000}},
          .min_threads = 2,
          .thread_multiple = 2};
}

template <class Queue>
class Burst {
 public:
  explicit Burst(const engine::Setup& setup)
      : burst_(setup.params.size("burst")), gap_(setup.params.integer("gap_us") * 1000), lanes_(setup.threads / 2) {}

  template <class Probe>
  void work(Probe& probe) {
    EventLane& lane = lanes_[probe.worker() / 2];
    if (probe.worker() % 2 == 0) {
      produce_bursts(lane, probe);
    } else {
      consume(lane, probe);
    }
  }

  void finish(engine::Counters& counters) {
    for (EventLane& lane : lanes_) lane.require_all_delivered();
    const std::size_t retained = bytes_retained_after_backlog(lanes_.front());
    // Nothing is seen of a queue that bypasses malloc, and zero would then be a wrong figure.
    if (retained != 0) counters["retained_bytes"] = static_cast<double>(retained);
    if constexpr (ReturnsMemory<Queue>) {
      engine::require(retained <= most_retained_bytes, "an emptied queue kept more than 1 MiB");
    }
  }

 private:
  using EventLane = Lane<Queue, Event>;

  static constexpr std::size_t most_retained_bytes = 1 << 20;

  template <class Probe>
  void produce_bursts(EventLane& lane, Probe& probe) const {
    std::uint64_t left = burst_;
    engine::Nanoseconds resume = 0;
    while (const std::size_t steps = probe.next(0)) {
      if (left != 0) {
        left -= lane.send(probe, std::min<std::uint64_t>(steps, left));
        if (left == 0) resume = probe.now() + gap_;
      } else if (probe.now() >= resume) {
        left = burst_;
      } else {
        probe.give_way();
      }
    }
  }

  // A consumer that keeps up never lets a backlog form, so one is made here, the same for every implementation.
  static std::size_t bytes_retained_after_backlog(EventLane& lane) {
    for (std::uint64_t number = 0; number < EventLane::most_in_flight; ++number) lane.queue().push(Event::of(number));
    for (std::uint64_t number = 0; number < EventLane::most_in_flight; ++number) {
      const std::optional<Event> event = lane.queue().pop();
      engine::require(event && event->read() == number, "an event of a backlog was lost or out of order");
    }
    const std::size_t with_queue = heap_in_use();
    lane.destroy_queue();
    return with_queue - std::min(with_queue, heap_in_use());
  }

  static std::size_t heap_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  }

  std::uint64_t burst_;
  engine::Nanoseconds gap_;
  std::vector<EventLane> lanes_;
};

}  // namespace stressprim::spsc_queue::detail
