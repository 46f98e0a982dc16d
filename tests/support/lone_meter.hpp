// Runs a workload on the calling thread, with no clock, so that its invariants can be tried on broken code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::test {

// Grants two rounds in full, or five batches of a hundred operations.
struct LoneMeter final : engine::Meter {
  [[nodiscard]] Place place() const override { return {0, 1, false}; }
  void follow() override {}
  std::size_t next(std::uint64_t done) override {
    operations += done;
    return rounds > 0 || batches++ < 5 ? 100 : 0;
  }
  bool next_round(const std::function<void()>& reset) override {
    if (rounds++ == 2) return false;
    reset();
    return true;
  }
  bool single_round() override { return rounds++ == 0; }
  engine::Nanoseconds begin_paced() override { return 0; }
  void end_paced(engine::Kind /*kind*/, engine::Nanoseconds /*start*/) override {}
  [[nodiscard]] engine::Nanoseconds now() const override { return 0; }
  void record(engine::Kind /*kind*/, engine::Nanoseconds /*start*/) override {}
  void count(std::string_view name, double amount) override { counters[std::string(name)] += amount; }

  int rounds = 0;
  int batches = 0;
  std::uint64_t operations = 0;
  engine::Counters counters;
};

template <class Workload>
LoneMeter run_alone(const engine::Params& params) {
  const engine::Setup setup{.params = params};
  Workload workload(setup);
  LoneMeter meter;
  engine::Probe<false> probe(meter);
  workload.work(probe);
  if constexpr (requires { workload.finish(meter.counters); }) workload.finish(meter.counters);
  return meter;
}

}  // namespace stressprim::test
