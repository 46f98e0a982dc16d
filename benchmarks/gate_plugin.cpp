// The plugin that gate_trials.py builds in several versions. An operation is LOOKUPS hits in a shared interner, so 110
// of them are a real slowdown of a tenth over 100. PADDING bytes of an unrelated function move the code that is timed.
#include <stressprim/core/interner.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>

#ifndef LOOKUPS
#define LOOKUPS 100
#define PADDING 0
#endif

extern "C" [[gnu::used]] void unrelated() { asm volatile(".fill %c0, 1, 0" : : "i"(PADDING)); }

namespace {

namespace engine = stressprim::engine;

struct Number {
  using Key = std::uint64_t;
  static std::size_t hash(Key key) { return key; }
  explicit Number(Key key) : value(key) {}
  bool operator==(Key other) const { return value == other; }
  Key value;
};

class Lookups {
 public:
  explicit Lookups(const engine::Setup&) {
    interner_.register_type<Number>();
    for (std::uint64_t key = 0; key < keys; ++key) look_up(key);
  }

  template <class Probe>
  void work(Probe& probe) {
    probe.loop([this](std::uint64_t operation) {
      for (std::uint64_t i = 0; i < LOOKUPS; ++i) look_up((operation * LOOKUPS + i) % keys);
      return engine::Kind{0};
    });
  }

 private:
  static constexpr std::uint64_t keys = 1024;

  void look_up(std::uint64_t key) { engine::require(interner_.get<Number>(key).value()->value == key, "wrong object"); }

  stressprim::Interner interner_;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  registry.add(engine::Primitive{.name = "trial", .description = "For trials of the gate"});
  registry.add(
      engine::Scenario{.primitive = "trial", .name = "lookups", .description = "Interner hits", .kinds = {"batch"}});
  registry.add(engine::Implementation{.primitive = "trial", .name = "subject"});
  engine::add_workload<Lookups>(registry, "trial", "lookups", "subject");
}
