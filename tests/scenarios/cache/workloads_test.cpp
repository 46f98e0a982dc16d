// The invariants of the timed scenarios, shown to fail on broken caches. One worker runs, so nothing depends on timing.
#include <map>

#include <gtest/gtest.h>

#include <stressprim/scenarios/cache/plugin.hpp>

#include "support/lone_meter.hpp"

namespace stressprim::cache::detail {
namespace {

enum class Defect { none, wrong_value, forgets, never_evicts, keeps_errors, shrink_empties, invents };
Defect defect = Defect::none;

template <class Key, class Value>
struct Defective {
  static constexpr bool exact_capacity = true;
  static constexpr std::size_t max_key_bytes = 8;

  explicit Defective(std::size_t initial) : capacity(initial) {}

  bool get_or_create(const Key& key, auto&& create, auto&& read) {
    if (defect == Defect::invents) return read(Value{key}), true;
    const auto found = defect == Defect::wrong_value ? entries.begin() : entries.find(key);
    const bool creates = found == entries.end() || defect == Defect::forgets;
    const std::optional<Value> value = creates ? create() : found->second;
    if (value || defect == Defect::keeps_errors) entries[key] = value;
    set_capacity(capacity);
    if (value) read(*value);
    return value.has_value();
  }

  std::size_t size() const { return entries.size(); }

  void set_capacity(std::size_t wanted) {
    if (defect == Defect::shrink_empties && wanted < capacity) entries.clear();
    capacity = wanted;
    while (entries.size() > capacity && defect != Defect::never_evicts) entries.erase(entries.begin());
  }

  std::size_t capacity;
  std::map<Key, std::optional<Value>> entries;
};

using Broken = Defective<Id, Payload>;
using Make = std::unique_ptr<engine::Workload> (*)(const engine::Setup&);

engine::Counters run_with(Defect chosen, Make make, std::int64_t key_bytes = 8) {
  static constexpr std::array<Id, 5> trace{1, 2, 1, 3, 1};
  defect = chosen;
  const engine::Setup setup{.params = engine::Params({{"capacity", std::int64_t{16}},
                                                      {"skew", 0.99},
                                                      {"create_cost", std::int64_t{0}},
                                                      {"key_bytes", key_bytes},
                                                      {"failure_rate", 0.5},
                                                      {"resize_every", std::int64_t{100}}}),
                            .input = std::as_bytes(std::span(trace))};
  test::LoneMeter meter;
  const auto workload = make(setup);
  workload->work(meter, false);
  workload->finish(meter.counters);
  return meter.counters;
}

TEST(CacheWorkloads, EachPassesASoundCacheAndFailsABrokenOne) {
  const std::pair<Make, Defect> cases[] = {{make_lookups<Defective, 1>, Defect::wrong_value},
                                           {make_lookups<Defective, 1>, Defect::forgets},
                                           {make_lookups<Defective, 10>, Defect::never_evicts},
                                           {engine::make_workload<Stampede<Broken>>, Defect::invents},
                                           {engine::make_workload<Flaky<Broken>>, Defect::keeps_errors},
                                           {engine::make_workload<Resize<Broken>>, Defect::shrink_empties},
                                           {engine::make_workload<Nested<Broken>>, Defect::never_evicts},
                                           {engine::make_workload<Trace<Broken>>, Defect::wrong_value}};
  for (const auto& [make, broken] : cases) {
    EXPECT_NO_THROW(run_with(Defect::none, make)) << static_cast<int>(broken);
    EXPECT_THROW(run_with(broken, make), engine::Violation) << static_cast<int>(broken);
  }
}

TEST(CacheWorkloads, CountHitsAndMisses) {
  EXPECT_EQ(run_with(Defect::none, engine::make_workload<Trace<Broken>>),
            (engine::Counters{{"hits", 2}, {"misses", 3}, {"hit_ratio", 0.4}}));
  EXPECT_EQ(run_with(Defect::none, make_lookups<Defective, 1>),
            (engine::Counters{{"hits", 500}, {"misses", 0}, {"hit_ratio", 1}}));
}

TEST(CacheWorkloads, SkipKeysThatAreTooLong) {
  EXPECT_THROW(run_with(Defect::none, make_lookups<Defective, 1>, 9), engine::Unsupported);
}

// The two guarantees that the workloads look at.
template <bool Single, bool Exact>
struct Declaring {
  template <class Key, class Value>
  struct Adapter : Defective<Key, Value> {
    static constexpr bool single_flight = Single;
    static constexpr bool exact_capacity = Exact;

    using Defective<Key, Value>::Defective;
  };
  using Cache = Adapter<Id, Payload>;

  static void expect_passes() {
    for (const Make make : {make_lookups<Adapter, 1>, engine::make_workload<Stampede<Cache>>,
                            engine::make_workload<Flaky<Cache>>, engine::make_workload<Resize<Cache>>}) {
      EXPECT_NO_THROW(run_with(Defect::none, make)) << Single << Exact;
    }
  }
};

// `Defective` itself is the fourth case.
TEST(CacheWorkloads, PassASoundCacheWhateverItDeclares) {
  Declaring<true, true>::expect_passes();
  Declaring<true, false>::expect_passes();
  Declaring<false, false>::expect_passes();
}

}  // namespace
}  // namespace stressprim::cache::detail
