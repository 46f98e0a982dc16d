#pragma once

#include <cstddef>
#include <cstdint>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline engine::Scenario nested_scenario() {
  return {.primitive = primitive_name,
          .name = "nested",
          .description = "Churn in which each creator gets or creates a part through the same cache",
          .kinds = {"hit", "miss"},
          .params = traffic_parameters()};
}

// Operations, hits and misses are those of the outer calls.
template <class Cache>
class Nested {
 public:
  explicit Nested(const engine::Setup& setup)
      : threads_(setup.threads), traffic_(setup, keys_per_place_in_churn), cache_(traffic_.capacity) {
    traffic_.warm(cache_);
  }

  template <class Probe>
  void work(Probe& probe) {
    auto route = traffic_.route(probe.worker());
    std::uint64_t misses = 0;
    std::uint64_t parts_created = 0;
    const auto create_part = [&] {
      ++parts_created;
      engine::burn(traffic_.create_cost);
    };
    const std::uint64_t requests = probe.loop([&](std::uint64_t) {
      const Id key = route.next();
      const auto create = [&] {
        ++misses;
        request(cache_, part_of(key), create_part);
        engine::burn(traffic_.create_cost);
      };
      return request(cache_, key, create) ? miss : hit;
    });
    count_requests(probe, requests, misses);
    probe.count("parts_created", parts_created);
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    require_bounded(cache_, traffic_.capacity, 2 * threads_);
  }

 private:
  // There are as many parts as places. They are small numbers, and so are none of the random outer keys.
  Id part_of(Id key) const { return key % traffic_.capacity; }

  std::size_t threads_;
  Traffic<Id> traffic_;
  alignas(stressprim::detail::cache_line) Cache cache_;
};

}  // namespace stressprim::cache::detail
