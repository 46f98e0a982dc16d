// The invariants of the timed scenarios, shown to fail on broken vectors. One worker runs, so nothing depends on
// timing.
#include <map>
#include <string>

#include <gtest/gtest.h>

#include <stressprim/scenarios/state_vector/plugin.hpp>

namespace stressprim::state_vector::detail {
namespace {

constexpr std::int64_t test_ids = 50;

// Grants two rounds, or a fixed number of batches.
struct LoneMeter final : engine::Meter {
  Place place() const override { return {0, 1, false}; }
  void follow() override {}
  std::size_t next(std::uint64_t done) override {
    operations += done;
    return batches-- > 0 ? 100 : 0;
  }
  bool next_round(const std::function<void()>& reset) override {
    if (rounds-- == 0) return false;
    reset();
    return true;
  }
  bool single_round() override { return false; }
  engine::Nanoseconds begin_paced() override { return 0; }
  void end_paced(engine::Kind, engine::Nanoseconds) override {}
  engine::Nanoseconds now() const override { return 0; }
  void record(engine::Kind, engine::Nanoseconds) override {}
  void count(std::string_view name, double amount) override { counters[std::string(name)] += amount; }

  int rounds = 2;
  int batches = 5;
  std::uint64_t operations = 0;
  engine::Counters counters;
};

enum class Flaw { none, loses_an_id, mixes_up_ids, creates_twice, keeps_failures, pretends_to_erase };

template <Flaw flaw>
struct Flawed {
  struct Snapshot {};

  Snapshot snapshot() { return {}; }

  Value* get_or_create(Snapshot&, std::size_t id, auto&& create) {
    if (!values.contains(id) || (flaw != Flaw::keeps_failures && !values[id])) values[id] = create();
    if (flaw == Flaw::creates_twice) create();
    return values[id] ? &*values[id] : nullptr;
  }

  Value* get(Snapshot&, std::size_t id) {
    if (flaw == Flaw::loses_an_id && id == 7) return nullptr;
    auto& value = values[flaw == Flaw::mixes_up_ids && id == 7 ? 8 : id];
    return value ? &*value : nullptr;
  }

  bool erase(Snapshot&, std::size_t id) { return flaw == Flaw::pretends_to_erase || values.erase(id) == 1; }

  std::map<std::size_t, std::optional<Value>> values;
};

template <template <class> class Workload, Flaw flaw>
LoneMeter run_alone() {
  const engine::Setup setup{.params = engine::Params({{"ids", test_ids},
                                                      {"order", std::string("shuffled")},
                                                      {"erase_every", std::int64_t{10}},
                                                      {"failure_rate", 0.5}})};
  LoneMeter meter;
  Workload<Flawed<flaw>> workload(setup);
  engine::Probe<false> probe(meter);
  workload.work(probe);
  if constexpr (requires { workload.finish(meter.counters); }) workload.finish(meter.counters);
  return meter;
}

TEST(StateVectorWorkloads, CountWhatTheyDo) {
  EXPECT_EQ((run_alone<Execute, Flaw::none>().operations), 500U);
  EXPECT_EQ((run_alone<Fill, Flaw::none>().operations), 2U * test_ids);
  EXPECT_EQ((run_alone<Erase, Flaw::none>().counters["erasures"]), 50);
  LoneMeter flaky = run_alone<Flaky, Flaw::none>();
  EXPECT_EQ(flaky.counters["creations"], 2 * test_ids);
  EXPECT_GT(flaky.counters["failures"], test_ids);
}

TEST(StateVectorWorkloads, FailOnBrokenVectors) {
  EXPECT_THROW((run_alone<Execute, Flaw::loses_an_id>()), engine::Violation);
  EXPECT_THROW((run_alone<Execute, Flaw::mixes_up_ids>()), engine::Violation);
  EXPECT_THROW((run_alone<Fill, Flaw::loses_an_id>()), engine::Violation);
  EXPECT_THROW((run_alone<Fill, Flaw::creates_twice>()), engine::Violation);
  EXPECT_THROW((run_alone<Erase, Flaw::pretends_to_erase>()), engine::Violation);
  EXPECT_THROW((run_alone<Flaky, Flaw::keeps_failures>()), engine::Violation);
  EXPECT_THROW((run_alone<Flaky, Flaw::creates_twice>()), engine::Violation);
}

}  // namespace
}  // namespace stressprim::state_vector::detail
