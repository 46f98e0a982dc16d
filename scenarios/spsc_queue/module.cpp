#include <stressprim/core/block_queue.hpp>
#include <stressprim/scenarios/spsc_queue/adapters.hpp>
#include <stressprim/scenarios/spsc_queue/model.hpp>

namespace {

template <class T>
using Unsynchronised = stressprim::BlockQueue<T>;

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  using namespace stressprim::spsc_queue::detail;

  registry.add(engine::Primitive{.name = primitive_name,
                                 .description = "An unbounded FIFO from one producer to one consumer",
                                 .contract = check::contract<spsc_queue::Model>(),
                                 .peers = {{"moodycamel", "libreaderwriterqueue-dev"}, {"tbb", "libtbb-dev"}}});
  for (const auto describe : {stream_scenario, drain_scenario, ping_pong_scenario, burst_scenario}) {
    registry.add(describe());
  }
  spsc_queue::add<spsc_queue::CoreAdapter>(
      registry, "core", {"stressprim::SpscQueue: prefetching, recycled blocks", engine::ImplementationKind::core});
  spsc_queue::add<spsc_queue::ReferenceAdapter>(
      registry, "reference", {"The design of the TSL profiler's LockFreeQueue", engine::ImplementationKind::reference});
  if constexpr (engine::timed_loops) add_micros<Unsynchronised>(registry, "unsynchronised");
}
