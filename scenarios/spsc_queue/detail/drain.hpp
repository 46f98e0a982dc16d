#pragma once

#include <cstdint>
#include <vector>

#include <stressprim/scenarios/spsc_queue/detail/items.hpp>
#include <stressprim/scenarios/spsc_queue/detail/lane.hpp>

namespace stressprim::spsc_queue::detail {

inline engine::Scenario drain_scenario() {
  return {.primitive = primitive_name,
          .name = "drain",
          .description = "A queue for each producer, and one collector that empties them all every 20 us",
          .kinds = {"push", "collect", "handoff"},
          .params = {item_bytes_parameter()},
          .min_threads = 2};
}

template <class Queue, class Item>
class Drain {
 public:
  explicit Drain(const engine::Setup& setup) : lanes_(setup.threads - 1) {}

  template <class Probe>
  void work(Probe& probe) {
    if (probe.worker() < lanes_.size()) {
      produce(lanes_[probe.worker()], probe);
    } else {
      collect(probe);
    }
  }

  void finish(engine::Counters&) {
    for (auto& lane : lanes_) lane.require_all_delivered();
  }

 private:
  static constexpr engine::Nanoseconds period = 20'000;

  // A sweep is long enough to be a batch of its own, whatever the probe asks for.
  template <class Probe>
  void collect(Probe& probe) {
    probe.follow();
    engine::Nanoseconds due = 0;
    for (std::uint64_t delivered = 0; probe.next(delivered) != 0;) {
      while (probe.now() < due) probe.give_way();
      due = probe.now() + period;
      delivered = 0;
      for (auto& lane : lanes_) delivered += lane.collect(probe);
    }
  }

  std::vector<Lane<Queue, Item>> lanes_;
};

}  // namespace stressprim::spsc_queue::detail
