// A plugin before and after a commit. Its changes are so large, or so exact, that no load on the machine hides them.
#include <csignal>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace {

namespace engine = stressprim::engine;

#ifdef HEAD_VERSION
constexpr bool is_head = true;
#else
constexpr bool is_head = false;
#endif

constexpr engine::Nanoseconds quick = 200;
constexpr engine::Nanoseconds slow = 50'000;
constexpr engine::Nanoseconds longer_than_a_time_slice = 40'000'000;

struct Behaviour {
  engine::Nanoseconds time = quick;
  int quality = 100;
  bool crashes = false;
};

template <Behaviour How>
struct Work {
  explicit Work(const engine::Setup&) {}

  template <class Probe>
  void work(Probe& probe) {
    if (How.crashes) std::raise(SIGABRT);
    probe.loop([](std::uint64_t) {
      engine::burn(How.time);
      return engine::Kind{0};
    });
    probe.count("quality", How.quality);
  }
};

template <Behaviour How>
void add(engine::Registry& registry, const char* name) {
  registry.add(engine::Implementation{.primitive = "commit", .name = name});
  engine::add_workload<Work<How>>(registry, "commit", "work", name);
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  registry.add(engine::Primitive{.name = "commit", .description = "For tests of gate"});
  registry.add(engine::Scenario{.primitive = "commit", .name = "work", .description = "Keeps busy", .kinds = {"call"}});
  add<Behaviour{}>(registry, "same");
  add<Behaviour{.time = is_head ? slow : quick}>(registry, "slower");
  add<Behaviour{.time = is_head ? quick : slow}>(registry, "faster");
  add<Behaviour{.time = longer_than_a_time_slice}>(registry, "long");
  add<Behaviour{.quality = is_head ? 90 : 100}>(registry, "worse");
  add<Behaviour{.crashes = is_head}>(registry, "broken");
  add<Behaviour{.crashes = !is_head}>(registry, "mended");
  add<Behaviour{}>(registry, is_head ? "added" : "removed");
  if (is_head) add<Behaviour{.crashes = true}>(registry, "added-broken");
}
