// The workload of `trace`. Its input is an array of keys, which trace_reader.cpp makes from the user's file.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

// One pass from an empty cache. Workers take short runs of requests in turn, which keeps close to the recorded order.
template <class Cache>
class Trace {
 public:
  explicit Trace(const engine::Setup& setup)
      : keys_(reinterpret_cast<const Id*>(setup.input.data()), setup.input.size() / sizeof(Id)),
        run_length_(setup.threads == 1 ? keys_.size() : shared_run_length),
        threads_(setup.threads),
        capacity_(setup.params.size("capacity")),
        create_cost_(setup.params.integer("create_cost")),
        cache_(capacity_) {}

  template <class Probe>
  void work(Probe& probe) {
    std::uint64_t requests = 0;
    Client<Id> client(Burn{create_cost_});
    while (probe.single_round()) {
      for (auto run = take_run(); !run.empty(); run = take_run()) {
        requests += probe.repeat(run.size(), [&](std::uint64_t index) { return client.request(cache_, run[index]); });
      }
    }
    count_requests(probe, requests, client.misses());
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    require_bounded(cache_, capacity_, threads_);
  }

 private:
  static constexpr std::size_t shared_run_length = 64;

  std::span<const Id> take_run() {
    const std::size_t start = std::min(taken_.fetch_add(run_length_, std::memory_order_relaxed), keys_.size());
    return keys_.subspan(start, std::min(run_length_, keys_.size() - start));
  }

  std::span<const Id> keys_;
  std::size_t run_length_;
  std::size_t threads_;
  std::size_t capacity_;
  engine::Nanoseconds create_cost_;
  alignas(stressprim::detail::cache_line) std::atomic<std::size_t> taken_{0};
  alignas(stressprim::detail::cache_line) Cache cache_;
};

}  // namespace stressprim::cache::detail
