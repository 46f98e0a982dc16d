// A plugin that does as $REGISTERS says.
#include <cstdlib>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace {

namespace engine = stressprim::engine;

template <std::size_t bytes>
struct Allocate {
  explicit Allocate(const engine::Setup&) { memory.reserve(bytes); }

  template <class Probe>
  void work(Probe& probe) {
    probe.loop([](std::uint64_t) { return engine::Kind{0}; });
    probe.count("from_plugin", 1);
  }

  std::vector<char> memory;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  const std::string_view wanted = std::getenv("REGISTERS");
  if (wanted == "exit") std::exit(0);
  if (wanted == "crash") std::abort();
  if (wanted == "primitive") registry.add(engine::Primitive{.name = "bare"});
  if (wanted != "namesake" && wanted != "greedy") return;
  registry.add(engine::Implementation{.primitive = "spsc-queue", .name = "false-empty"});
  const auto add = wanted == "greedy" ? engine::add_workload<Allocate<8UL << 30>> : engine::add_workload<Allocate<1>>;
  add(registry, "spsc-queue", "stream", "false-empty");
}
