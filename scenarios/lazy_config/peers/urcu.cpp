#include <stressprim/scenarios/lazy_config/peers/urcu.hpp>
#include <stressprim/scenarios/lazy_config/plugin.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  lazy_config::add<lazy_config::Urcu>(registry, "urcu",
                                      {"Copy on write under liburcu's memb flavour", engine::ImplementationKind::peer});
}
