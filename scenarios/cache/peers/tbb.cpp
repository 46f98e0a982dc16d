#include <stressprim/scenarios/cache/peers/tbb.hpp>
#include <stressprim/scenarios/cache/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  cache::add<cache::TbbAdapter>(
      registry, "tbb", {"tbb::concurrent_lru_cache, whose creators cannot fail", engine::ImplementationKind::peer});
}
