// A primitive whose implementations go wrong in each of the ways that a run must survive.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace {

namespace engine = stressprim::engine;

template <void (*Operation)()>
struct Call {
  explicit Call(const engine::Setup&) {}

  template <class Probe>
  void work(Probe& probe) {
    probe.loop([&](std::uint64_t) {
      if (probe.worker() == 0) Operation();
      return engine::Kind{0};
    });
  }
};

void empty() {}
void crashes() { std::raise(SIGABRT); }
void exits() { std::_Exit(0); }
void hangs() { std::this_thread::sleep_for(std::chrono::hours(1)); }
void lies() { engine::require(false, "the value does not match its key"); }
void throws() { throw std::runtime_error("out of luck"); }
void slow() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }
void prints() { [[maybe_unused]] static const int once = std::puts("noise") + std::fflush(stdout); }

template <void (*Operation)()>
void add(engine::Registry& registry, const char* name) {
  registry.add(engine::Implementation{.primitive = "toy", .name = name});
  engine::add_workload<Call<Operation>>(registry, "toy", "call", name);
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  registry.add(engine::Primitive{.name = "toy", .description = "For tests", .peers = {{"rival", "librival-dev"}}});
  registry.add(
      engine::Scenario{.primitive = "toy",
                       .name = "call",
                       .description = "The first worker calls a function",
                       .kinds = {"call", "never"},
                       .params = {{.name = "size", .initial = std::int64_t{4}, .max = 100, .always_in_id = true},
                                  {.name = "later", .initial = 0.5, .max = 1}}});
  add<empty>(registry, "empty");
  add<crashes>(registry, "crashes");
  add<exits>(registry, "exits");
  add<hangs>(registry, "hangs");
  add<lies>(registry, "lies");
  add<throws>(registry, "throws");
  add<slow>(registry, "slow");
  add<prints>(registry, "prints");
  add<empty>(registry, "odd \x1b[31m|\"<$名前\n");
}
