#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <stressprim/scenarios/cache/detail/calls.hpp>
#include <stressprim/scenarios/cache/detail/requests.hpp>

namespace stressprim::cache::detail {

inline engine::Scenario flaky_scenario() {
  return {.primitive = primitive_name,
          .name = "flaky",
          .description = "Churn in which some creators return an error and as many throw",
          .kinds = {"hit", "miss", "failure"},
          .params = traffic_parameters(
              {{.name = "failure_rate", .description = "Share of creators that fail", .initial = 0.1, .max = 1}})};
}

template <class Cache>
class Flaky {
 public:
  explicit Flaky(const engine::Setup& setup)
      : seed_(setup.seed),
        threads_(setup.threads),
        failure_rate_(setup.params.real("failure_rate")),
        traffic_(setup, keys_per_place_in_churn),
        cache_(traffic_.capacity) {
    traffic_.warm(cache_);
  }

  template <class Probe>
  void work(Probe& probe) {
    auto route = traffic_.route(probe.worker());
    engine::Random random(seed_, probe.worker());
    std::uint64_t misses = 0;
    std::uint64_t failures = 0;
    const std::uint64_t requests = probe.loop([&](std::uint64_t) {
      const Outcome outcome = attempt(route.next(), random);
      misses += outcome != hit ? 1 : 0;
      failures += outcome == failed ? 1 : 0;
      return outcome;
    });
    count_requests(probe, requests, misses);
    probe.count("failures", failures);
  }

  void finish(engine::Counters& counters) {
    add_hit_ratio(counters);
    require_bounded(cache_, traffic_.capacity, threads_);
    try {
      traffic_.warm(cache_);  // fails if a key has kept its error
    } catch (const CreatorThrew&) {
      engine::violate("a key kept the exception of an earlier creator");
    }
  }

 private:
  Outcome attempt(Id key, engine::Random& random) {
    Outcome own = hit;
    const auto create = [&]() -> std::optional<Payload> {
      engine::burn(traffic_.create_cost);
      const double draw = random.unit();
      own = draw < failure_rate_ ? failed : miss;
      if (draw < failure_rate_ / 2) throw CreatorThrew();
      return own == miss ? std::optional(Payload{key}) : std::nullopt;
    };
    const auto read = [&](const Payload& value) {
      engine::require(value.owner == key, "a key gave another key's value");
    };
    bool answered = false;
    try {
      answered = cache_.get_or_create(key, create, read);
    } catch (const CreatorThrew&) {
      // This call's own, or that of the creator for which it waited.
    }
    engine::require(own == hit || answered == (own == miss), "a call did not end as its own creator did");
    engine::require(answered || own == failed || threads_ > 1, "a failure was cached");
    return answered ? own : failed;
  }

  std::uint64_t seed_;
  std::size_t threads_;
  double failure_rate_;
  Traffic<Id> traffic_;
  alignas(stressprim::detail::cache_line) Cache cache_;
};

}  // namespace stressprim::cache::detail
