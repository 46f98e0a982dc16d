#include <stressprim/scenarios/lazy_config/peers/atomic_shared_ptr.hpp>
#include <stressprim/scenarios/lazy_config/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  lazy_config::add<lazy_config::AtomicSharedPtr>(
      registry, "atomic-shared-ptr",
      {"Copy on write behind a std::atomic<std::shared_ptr>", engine::ImplementationKind::peer});
}
