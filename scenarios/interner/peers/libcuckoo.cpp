#include <stressprim/scenarios/interner/peers/libcuckoo.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  interner::add<interner::LibcuckooPeer>(registry, "libcuckoo",
                                         {"A libcuckoo map for each type", engine::ImplementationKind::peer});
}
