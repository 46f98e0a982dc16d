#include <stressprim/scenarios/spsc_queue/peers/tbb.hpp>
#include <stressprim/scenarios/spsc_queue/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  spsc_queue::add<spsc_queue::TbbQueue>(
      registry, "tbb",
      {"tbb::concurrent_queue, which allows many producers and consumers", engine::ImplementationKind::peer});
}
