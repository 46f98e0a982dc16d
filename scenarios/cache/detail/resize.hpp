#pragma once

#include <cstddef>
#include <cstdint>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline engine::Scenario resize_scenario() {
  return {.primitive = primitive_name,
          .name = "resize",
          .description = "Churn while one worker halves and restores the capacity",
          .kinds = {"hit", "miss", "resize"},
          .params = traffic_parameters({{.name = "resize_every",
                                         .description = "Operations of that worker from one change to the next",
                                         .initial = std::int64_t{4096},
                                         .min = 2}})};
}

template <class Cache>
class Resize {
 public:
  explicit Resize(const engine::Setup& setup)
      : period_(setup.params.size("resize_every")),
        threads_(setup.threads),
        traffic_(setup, keys_per_place_in_churn),
        cache_(traffic_.capacity) {
    traffic_.warm(cache_);
  }

  template <class Probe>
  void work(Probe& probe) {
    auto route = traffic_.route(probe.worker());
    std::uint64_t next_resize = probe.worker() == 0 ? period_ - 1 : UINT64_MAX;
    std::uint64_t resizes = 0;
    Client<Id> client(Burn{traffic_.create_cost});
    const std::uint64_t operations = probe.loop([&](std::uint64_t index) -> engine::Kind {
      if (index != next_resize) return client.request(cache_, route.next());
      next_resize += period_;
      cache_.set_capacity(resizes++ % 2 == 0 ? half() : traffic_.capacity);
      return resized;
    });
    count_requests(probe, operations - resizes, client.misses());
    probe.count("resizes", resizes);
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    require_bounded(cache_, traffic_.capacity, threads_);
    if constexpr (HasSize<Cache> && ExactCapacity<Cache>) {
      cache_.set_capacity(traffic_.capacity);
      traffic_.warm(cache_);
      cache_.set_capacity(half());
      engine::require(static_cast<std::size_t>(cache_.size()) == half(),
                      "halving a full cache did not evict exactly the excess");
    }
  }

 private:
  static constexpr engine::Kind resized = 2;

  std::size_t half() const { return (traffic_.capacity + 1) / 2; }

  std::uint64_t period_;
  std::size_t threads_;
  Traffic<Id> traffic_;
  alignas(stressprim::detail::cache_line) Cache cache_;
};

}  // namespace stressprim::cache::detail
