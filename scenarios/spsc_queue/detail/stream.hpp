#pragma once

#include <vector>

#include <stressprim/scenarios/spsc_queue/detail/items.hpp>
#include <stressprim/scenarios/spsc_queue/detail/lane.hpp>

namespace stressprim::spsc_queue::detail {

inline engine::Scenario stream_scenario() {
  return {.primitive = primitive_name,
          .name = "stream",
          .description = "Pairs of a producer and a polling consumer; an operation is one item delivered",
          .kinds = {"push", "pop", "handoff"},
          .params = {item_bytes_parameter()},
          .min_threads = 2,
          .thread_multiple = 2};
}

template <class Queue, class Item>
class Stream {
 public:
  explicit Stream(const engine::Setup& setup) : lanes_(setup.threads / 2) {}

  template <class Probe>
  void work(Probe& probe) {
    auto& lane = lanes_[probe.worker() / 2];
    if (probe.worker() % 2 == 0) {
      produce(lane, probe);
    } else {
      consume(lane, probe);
    }
  }

  void finish(engine::Counters&) {
    for (auto& lane : lanes_) lane.require_all_delivered();
  }

 private:
  std::vector<Lane<Queue, Item>> lanes_;
};

}  // namespace stressprim::spsc_queue::detail
