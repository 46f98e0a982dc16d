// Public traces on one thread, against hit counts that were computed elsewhere.
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <span>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/cache/detail/loops.hpp>
#include <stressprim/scenarios/cache/trace_reader.hpp>
#include <stressprim/scenarios/engine/inputs.hpp>

namespace stressprim::cache::detail {
namespace {

struct PublicTrace {
  std::string name;
  std::span<const Id> keys;
  std::size_t distinct = 0;
  std::map<std::string, std::size_t> lru_hits;  // by capacity
};

template <template <class, class> class Adapter>
std::size_t count_hits(const PublicTrace& trace, std::size_t capacity) {
  Client client;
  TimedCacheOf<Adapter<Id, Payload>, Id>(capacity).request_each({}, client, trace.keys.data(), trace.keys.size());
  return trace.keys.size() - client.misses;
}

class CacheHitRatio : public testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path folder = STRESSPRIM_TEST_DATA;
    if (folder.empty()) GTEST_SKIP() << "STRESSPRIM_TEST_DATA is not set";
    if (stressprim::detail::checking_build) GTEST_SKIP() << "too long for a sanitizer build";
    const auto expected = nlohmann::json::parse(std::ifstream(folder / "expected.json"));
    for (const auto& [name, facts] : expected.at("files").items()) {
      if (!facts.contains("lru_hits")) continue;
      const std::string format = facts.at("format");
      const engine::Params params({{"format", format == "int32-be" ? format : "auto"},
                                   {"column", format == "csv" ? "lbn" : ""},
                                   {"header", "auto"},
                                   {"separator", "auto"}});
      const auto bytes = engine::map_file(inputs_.parse(inputs_.open(folder / name), trace_scenario(), params).path);
      const std::span keys(reinterpret_cast<const Id*>(bytes.data()), bytes.size() / sizeof(Id));
      ASSERT_EQ(keys.size(), facts.at("requests").get<std::size_t>()) << name;
      traces_.push_back({name, keys, facts.at("distinct_keys"), facts.at("lru_hits")});
    }
    ASSERT_FALSE(traces_.empty());
  }

  template <template <class, class> class Adapter>
  void expect_exact_lru() {
    for (const PublicTrace& trace : traces_) {
      for (const auto& [capacity, hits] : trace.lru_hits) {
        EXPECT_EQ(count_hits<Adapter>(trace, std::stoul(capacity)), hits) << trace.name << " at " << capacity;
      }
    }
  }

  engine::Inputs inputs_;
  std::vector<PublicTrace> traces_;
};

TEST_F(CacheHitRatio, ReferenceGivesTheLruCounts) { expect_exact_lru<ReferenceAdapter>(); }

TEST_F(CacheHitRatio, CoreLruGivesTheLruCounts) { expect_exact_lru<CoreLruAdapter>(); }

TEST_F(CacheHitRatio, CoreIsWithinHalfAPointOfLruAtEveryCapacity) {
  for (const PublicTrace& trace : traces_) {
    std::set<std::size_t> capacities;
    for (const auto& [capacity, hits] : trace.lru_hits) capacities.insert(std::stoul(capacity));
    // Just past a jump in LRU's hit ratio, where a coarse order loses most.
    if (trace.name.ends_with("cs.trace.gz")) capacities.insert({1315, 1321, 1327});
    if (trace.name.ends_with("cloudPhysicsIO.txt")) capacities.insert({16757, 16772, 16844});
    // Short traces can afford a finer sweep.
    const double growth = trace.keys.size() < 20'000 ? 1.1 : trace.keys.size() < 200'000 ? 2 : 10;
    for (double size = 1; size < static_cast<double>(trace.distinct); size *= growth) {
      capacities.insert(static_cast<std::size_t>(size));
    }
    for (const std::size_t capacity : capacities) {
      EXPECT_GE(count_hits<CoreAdapter>(trace, capacity) + trace.keys.size() / 200,
                count_hits<CoreLruAdapter>(trace, capacity))
          << trace.name << " at " << capacity << ", of " << trace.keys.size();
    }
  }
}

TEST_F(CacheHitRatio, CoreAdaptiveAveragesFivePointsAboveLruAndIsNeverThreeBelow) {
  std::set<std::pair<std::size_t, std::size_t>> seen;  // one trace comes in three formats
  std::vector<double> gains;
  for (const PublicTrace& trace : traces_) {
    if (!seen.emplace(trace.keys.size(), trace.distinct).second) continue;
    for (const std::size_t per_mille : {5, 10, 20, 50, 100, 150, 200, 300, 500, 750}) {
      const std::size_t capacity = trace.distinct * per_mille / 1000;
      const double more = static_cast<double>(count_hits<CoreAdaptiveAdapter>(trace, capacity)) -
                          static_cast<double>(count_hits<CoreLruAdapter>(trace, capacity));
      EXPECT_GT(gains.emplace_back(100 * more / static_cast<double>(trace.keys.size())), -3)
          << trace.name << " at " << capacity;
    }
  }
  EXPECT_GE(std::reduce(gains.begin(), gains.end()) / static_cast<double>(gains.size()), 5);
}

}  // namespace
}  // namespace stressprim::cache::detail
