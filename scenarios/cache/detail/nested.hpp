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
    const Burn burn{traffic_.create_cost};
    Client<Id> parts(burn);
    const auto assemble = [&](Id key) {
      parts.request(cache_, part_of(key));
      burn(key);
    };
    Client<Id, decltype(assemble)> client(assemble);
    const std::uint64_t requests = probe.loop([&](std::uint64_t) { return client.request(cache_, route.next()); });
    count_requests(probe, requests, client.misses());
    probe.count("parts_created", parts.misses());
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
