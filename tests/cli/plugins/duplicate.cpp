// A plugin that gives one name to two implementations.
#include <stressprim/scenarios/engine/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  for (int copy = 0; copy < 2; ++copy) {
    registry.add(stressprim::engine::Implementation{.primitive = "cache", .name = "core"});
  }
}
