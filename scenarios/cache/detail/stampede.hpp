#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline engine::Scenario stampede_scenario() {
  return {.primitive = primitive_name,
          .name = "stampede",
          .description = "All workers ask for the same cold key, one key after another",
          .kinds = {"hit", "miss"},
          .params = {capacity_parameter(), create_cost_parameter()}};
}

// A round fills a fresh cache. All workers take the keys in the same order, and as hits are quicker than creations
// they bunch up at the first cold one, with no barrier between keys.
template <class Cache>
class Stampede {
 public:
  explicit Stampede(const engine::Setup& setup)
      : keys_(make_keys<Id>(setup.params.size("capacity"), setup.seed)),
        create_cost_(setup.params.integer("create_cost")) {}

  template <class Probe>
  void work(Probe& probe) {
    std::uint64_t requests = 0;
    Client<Id> client(Burn{create_cost_});
    while (probe.next_round([this] { start_round(); })) {
      requests +=
          probe.repeat(keys_.size(), [&](std::uint64_t index) { return client.request(*cache_, keys_[index]); });
    }
    count_requests(probe, requests, client.misses());
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    if (cold_keys_ == 0) return;
    const double creations_per_key = counters["misses"] / static_cast<double>(cold_keys_);
    counters["creations_per_key"] = creations_per_key;
    engine::require(creations_per_key >= 1, "a cold key was answered without being created");
    engine::require(!(SingleFlight<Cache> && ExactCapacity<Cache>) || creations_per_key == 1,
                    "a key was created more than once");
  }

 private:
  void start_round() {
    cache_.emplace(keys_.size());
    cold_keys_ += keys_.size();
  }

  std::vector<Id> keys_;
  engine::Nanoseconds create_cost_;
  std::uint64_t cold_keys_ = 0;
  alignas(stressprim::detail::cache_line) std::optional<Cache> cache_;
};

}  // namespace stressprim::cache::detail
