// Built in two versions. HEAD_VERSION has lost the padding of `changed`.
#include <stressprim/describe.hpp>

#include "known.hpp"

namespace {

namespace engine = stressprim::engine;

struct Deadlocks {
  void call(int thread) {
    const std::lock_guard first(locks[static_cast<std::size_t>(thread % 2)]);
    const std::lock_guard second(locks[static_cast<std::size_t>(1 - thread % 2)]);
  }
  std::array<std::mutex, 2> locks;
};

// Each round has a fresh counter. With `Loses`, its check fails.
template <bool Loses>
struct Rounds {
  explicit Rounds(const engine::Setup&) {}

  template <class Probe>
  void work(Probe& probe) {
    while (probe.next_round([&] { counter = std::make_unique<known::Shared>(); })) {
      probe.repeat(100, [&](std::uint64_t) { return counter->call(0), engine::Kind{0}; });
    }
  }
  void finish(engine::Counters&) { engine::require(!Loses, "a count was lost"); }

  std::unique_ptr<known::Shared> counter;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::ops;
  const auto sample = stressprim::describe("known", op("call", [](auto& s, int t) { s.call(t); }, thread()));
#ifdef HEAD_VERSION
  sample.add<known::Neighbours>(registry, "changed");
  sample.add<known::Shared>(registry, "shared");
#else
  sample.add<known::Padded>(registry, "changed");
  sample.add<known::Shared>(registry, "shared");
  sample.add<known::Neighbours>(registry, "neighbours");
  sample.add<known::Padded>(registry, "padded");
  sample.add<known::TwoFields>(registry, "two-fields");
  sample.add<known::ReadOnly>(registry, "read-only");
  sample.add<known::Locked<std::mutex>>(registry, "mutex");
  sample.add<known::Locked<known::SpinLock>>(registry, "spin-lock");
  sample.add<known::SharedReaders>(registry, "shared-readers");
  sample.add<known::Decoy>(registry, "decoy");
  sample.add<Deadlocks>(registry, "deadlocks");

  registry.add(engine::Primitive{.name = "rounds"});
  registry.add(engine::Scenario{.primitive = "rounds", .name = "count", .kinds = {"add"}});
  for (const char* name : {"right", "loses"}) registry.add(engine::Implementation{"rounds", name});
  engine::add_workload<Rounds<false>>(registry, "rounds", "count", "right");
  engine::add_workload<Rounds<true>>(registry, "rounds", "count", "loses");
#endif
}
