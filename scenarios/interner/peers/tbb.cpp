#include <stressprim/scenarios/interner/peers/tbb.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  interner::add<interner::TbbPeer>(registry, "tbb",
                                   {"A tbb::concurrent_hash_map for each type", engine::ImplementationKind::peer});
}
