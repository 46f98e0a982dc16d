#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/lazy_config/core_adapter.hpp>
#include <stressprim/scenarios/lazy_config/model.hpp>
#include <stressprim/scenarios/lazy_config/plugin.hpp>
#include <stressprim/scenarios/lazy_config/reference.hpp>

#ifndef STRESSPRIM_EXPLORE
#include <stressprim/scenarios/lazy_config/scenarios.hpp>
#endif

STRESSPRIM_PLUGIN(registry) {
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });
  using namespace stressprim;
  using namespace stressprim::lazy_config;
  using Kind = engine::ImplementationKind;

  registry.add(engine::Primitive{.name = lazy_config::detail::primitive_name,
                                 .description = "JSON text or a typed value, each computed from the other on first use",
                                 .contract = check::contract<Model>(),
                                 .peers = {{"urcu", "liburcu-dev"}, {"atomic-shared-ptr", "libstdc++-12-dev"}}});
#ifndef STRESSPRIM_EXPLORE
  add_scenarios(registry);
#endif
  add<Core>(registry, "core", {"Immutable versions behind one pointer; reads take no lock", Kind::core});
  add<Reference>(registry, "reference", {"XLA's BackendConfigWrapper: one reader-writer lock", Kind::reference});
}
