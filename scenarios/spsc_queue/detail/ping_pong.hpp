#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/scenarios/spsc_queue/detail/adapter.hpp>
#include <stressprim/scenarios/spsc_queue/detail/items.hpp>

namespace stressprim::spsc_queue::detail {

inline engine::Scenario ping_pong_scenario() {
  return {.primitive = primitive_name,
          .name = "ping-pong",
          .description = "One item goes to a partner and back, through two queues; an operation is one round trip",
          .kinds = {"round_trip"},
          .min_threads = 2,
          .thread_multiple = 2};
}

template <class Queue>
class PingPong {
 public:
  explicit PingPong(const engine::Setup& setup) : tables_(setup.threads / 2) {}

  template <class Probe>
  void work(Probe& probe) {
    Table& table = tables_[probe.worker() / 2];
    if (probe.worker() % 2 == 0) {
      serve(table, probe);
    } else {
      answer(table, probe);
    }
  }

  void finish(engine::Counters&) {
    for (Table& table : tables_) {
      engine::require(!table.out.queue.pop() && !table.back.queue.pop(), "an item was delivered twice");
    }
  }

 private:
  using Item = Word;

  struct alignas(stressprim::detail::cache_line) Padded {
    Queue queue;
  };
  struct Table {
    Padded out;
    Padded back;
  };

  // Waiting for the partner is safe here, because a follower stops only after its leader has.
  template <class Probe>
  static void serve(Table& table, Probe& probe) {
    probe.loop([&](std::uint64_t number) {
      table.out.queue.push(make_item<Item>(number));
      for (;; probe.give_way()) {
        if (std::optional<Item> reply = table.back.queue.pop()) {
          engine::require(read_item(*reply) == number, "another item came back than was sent");
          return engine::Kind{0};
        }
      }
    });
  }

  template <class Probe>
  static void answer(Table& table, Probe& probe) {
    probe.follow();
    while (std::size_t steps = probe.next(0)) {
      for (; steps != 0; --steps) {
        if (std::optional<Item> item = table.out.queue.pop()) {
          table.back.queue.push(std::move(*item));
        } else {
          probe.give_way();
        }
      }
    }
  }

  std::vector<Table> tables_;
};

}  // namespace stressprim::spsc_queue::detail
