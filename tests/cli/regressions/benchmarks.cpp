// A Google Benchmark program in two versions. Times are given, not measured, so that load changes no verdict.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <benchmark/benchmark.h>
#include <unistd.h>

namespace {

#ifdef HEAD_VERSION
constexpr bool is_head = true;
#else
constexpr bool is_head = false;
#endif

auto* add(const char* name, double head_factor, void (*first)(benchmark::State&) = nullptr) {
  const auto run = [=](benchmark::State& state) {
    if (first != nullptr) first(state);
    for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(1e-3 * (is_head ? head_factor : 1));
    state.counters["items"] = is_head ? 9 : 10;
  };
  return benchmark::RegisterBenchmark(name, run)->UseManualTime();
}

void fail(benchmark::State& state) { state.SkipWithError("no device"); }
void hang(benchmark::State&) { std::this_thread::sleep_for(std::chrono::hours(1)); }
void crash(benchmark::State&) { std::abort(); }

}  // namespace

int main(int argc, char** argv) {
  add("same", 1);
  add("slower", 1.5);
  add("faster", 0.5);
  add("threaded", 1.5)->Threads(2);
  add("repeated", 1.5)->Repetitions(3)->ReportAggregatesOnly();
  add("set_up", 1.5, [](benchmark::State&) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
  for (const char* name : {"odd <T*>(a|b)[1]{2}+?^$.\\", "odd \"é\"\t", "odd\nlines", "odd \xe9\x01", "-odd_mean"})
    add(name, 1.5);
  add("twice", 1);
  add("twice", 1.5);
  add("errs", 1, is_head ? fail : nullptr);
  add("crashes", 1, is_head ? crash : nullptr);
  add("hangs", 1, is_head ? hang : nullptr);
  add("mended", 1, is_head ? nullptr : crash);
  add(is_head ? "added" : "removed", 1);

  std::puts("A banner, with the number of its process:");
  std::printf("%d\n", ::getpid());
  std::fflush(stdout);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  std::puts("Done");
}
