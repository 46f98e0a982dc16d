// The Google Benchmark program that gate_trials.py builds in two versions. An iteration is LOOKUPS searches of a map.
#include <map>

#include <benchmark/benchmark.h>

#ifndef LOOKUPS
#define LOOKUPS 100
#endif

namespace {

void lookups(benchmark::State& state) {
  constexpr unsigned keys = 64;
  std::map<unsigned, unsigned> map;
  for (unsigned key = 0; key < keys; ++key) map[key] = key;
  unsigned next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (int i = 0; i < LOOKUPS; ++i) benchmark::DoNotOptimize(map.find(next++ % keys));
  }
}
BENCHMARK(lookups);

}  // namespace

BENCHMARK_MAIN();
