// A user's own primitive: a counter that hands out tickets. With MENDED, its faulty implementations are put right.
#include <atomic>
#include <string>
#include <thread>

#include <stressprim/scenarios/check/plugin.hpp>

namespace {

using namespace stressprim;

struct Model {
  static void generate(check::Program& program, const check::Shape& shape, engine::Random&) {
    for (auto& calls : program.threads) calls.resize(shape.calls);
  }
  using State = std::int64_t;
  static State initial(const check::Config&) { return 0; }
  static bool step(State& next, const check::Call&, const check::Result& result) { return result.value == next++; }
  static std::string text(const check::Call&) { return "take()"; }
  static std::string text(const check::Call&, const check::Result& result) { return std::to_string(result.value); }
};

int take_atomically(std::atomic<int>& next) { return next.fetch_add(1); }

int take_in_two_steps(std::atomic<int>& next) {
#ifdef MENDED
  return take_atomically(next);
#else
  const int ticket = next.load();
  next.store(ticket + 1);
  return ticket;
#endif
}

int take_for_ever(std::atomic<int>& next) {
  while (true) next.fetch_add(1);
}

int take_after_long_spin(std::atomic<int>& next) {
  for (int attempt = 0; attempt < 300'000 && next.load() >= 0;) ++attempt;
  return take_atomically(next);
}

int take_never(std::atomic<int>& next) {
  while (next.load() >= 0) {
  }
  return 0;
}

int take_on_own_thread(std::atomic<int>& next) {
  std::thread([] {}).join();
  return take_atomically(next);
}

template <int (*take)(std::atomic<int>&)>
struct Subject {
  explicit Subject(const check::Program&) {}
  check::Result perform(const check::Call&, std::size_t) { return {.value = take(next)}; }
  std::atomic<int> next = 0;
};

template <int (*take)(std::atomic<int>&)>
void add(engine::Registry& registry, const char* name) {
  registry.add(engine::Implementation{"tally", name, {}, check::subject<Subject<take>>()});
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  registry.add(engine::Primitive{.name = "tally", .contract = check::contract<Model>()});
  add<take_atomically>(registry, "atomic");
  add<take_in_two_steps>(registry, "two-steps");
  add<take_for_ever>(registry, "endless");
  add<take_after_long_spin>(registry, "long-spin");
  add<take_never>(registry, "stuck");
  add<take_on_own_thread>(registry, "own-thread");
}
