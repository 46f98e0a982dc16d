// The scenarios `hit` and `churn`, which differ only in how many keys there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline engine::Scenario lookups_scenario(std::string name, std::string description) {
  return {.primitive = primitive_name,
          .name = std::move(name),
          .description = std::move(description),
          .kinds = {"hit", "miss"},
          .params = traffic_parameters({{.name = "key_bytes",
                                         .description = "Size of a key: an integer at 8, a string above",
                                         .initial = std::int64_t{sizeof(Id)},
                                         .min = sizeof(Id),
                                         .max = 4096}})};
}

inline engine::Scenario hit_scenario() { return lookups_scenario("hit", "Skewed lookups of keys that all fit"); }

inline engine::Scenario churn_scenario() {
  return lookups_scenario("churn", "Skewed lookups of ten times as many keys as fit");
}

// Passed among the parameters, so that both scenarios share one compiled loop.
inline constexpr const char* keys_per_place_name = "keys_per_place";

template <class Cache, class Key>
class Lookups {
 public:
  explicit Lookups(const engine::Setup& setup)
      : all_fit_(setup.params.size(keys_per_place_name) == 1),
        threads_(setup.threads),
        traffic_(setup, setup.params.size(keys_per_place_name), setup.params.size("key_bytes")),
        cache_(traffic_.capacity) {
    traffic_.warm(cache_);
  }

  template <class Probe>
  void work(Probe& probe) {
    auto route = traffic_.route(probe.worker());
    Client<Key> client(Burn{traffic_.create_cost});
    const std::uint64_t requests =
        probe.loop([&](std::uint64_t) __attribute__((always_inline)) { return client.request(cache_, route.next()); });
    count_requests(probe, requests, client.misses());
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    engine::require(!ExactCapacity<Cache> || !all_fit_ || counters["misses"] == 0,
                    "an entry was evicted, though all of them fit");
    require_bounded(cache_, traffic_.capacity, threads_);
  }

 private:
  bool all_fit_;
  std::size_t threads_;
  Traffic<Key> traffic_;
  alignas(stressprim::detail::cache_line) Cache cache_;
};

inline engine::Setup with_keys_per_place(engine::Setup setup, std::int64_t keys_per_place) {
  auto entries = setup.params.entries();
  entries.emplace_back(keys_per_place_name, keys_per_place);
  setup.params = engine::Params(std::move(entries));
  return setup;
}

template <template <class, class> class Adapter, std::int64_t KeysPerPlace>
std::unique_ptr<engine::Workload> make_lookups(const engine::Setup& given) {
  using Plain = Adapter<Id, Payload>;
  const engine::Setup setup = with_keys_per_place(given, KeysPerPlace);
  const std::size_t key_bytes = setup.params.size("key_bytes");
  if constexpr (LimitsKeys<Plain>) {
    if (key_bytes > Plain::max_key_bytes) {
      throw engine::Unsupported("its keys have at most " + std::to_string(Plain::max_key_bytes) + " bytes");
    }
  }
  if constexpr (!IntegerKeysOnly<Plain>) {
    using Deep = Lookups<Adapter<std::string, Payload>, std::string>;
    if (key_bytes > sizeof(Id)) return engine::make_workload<Deep>(setup);
  }
  return engine::make_workload<Lookups<Plain, Id>>(setup);
}

}  // namespace stressprim::cache::detail
