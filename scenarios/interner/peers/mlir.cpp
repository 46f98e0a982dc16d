#include <stressprim/scenarios/interner/peers/mlir.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  interner::add<interner::MlirPeer>(registry, "mlir", {"MLIR's StorageUniquer", engine::ImplementationKind::peer});
}
