#include <stressprim/scenarios/state_vector/peers/tbb.hpp>
#include <stressprim/scenarios/state_vector/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::state_vector;
  constexpr auto peer = stressprim::engine::ImplementationKind::peer;
  add<TbbVector>(registry, "tbb-vector", {"oneTBB's concurrent_vector, with a ready flag and call_once", peer});
  add<TbbHashMap>(registry, "tbb-hash-map", {"oneTBB's concurrent_hash_map, creating under the entry's lock", peer});
}
