#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/lazy_config/adapters.hpp>
#include <stressprim/scenarios/lazy_config/faults.hpp>
#include <stressprim/scenarios/lazy_config/plugin.hpp>
#include <stressprim/scenarios/lazy_config/reference.hpp>
#include <stressprim/scenarios/lazy_config/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::lazy_config;
  namespace engine = stressprim::engine;
  using Kind = engine::ImplementationKind;
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });

#ifndef STRESSPRIM_EXPLORE
  static constexpr detail::Loops unsynchronised = detail::loops_of<Unsynchronised>;
  engine::bind_limit(registry, detail::primitive_name, &unsynchronised);
#endif
  add<CoreAdapter>(registry, "core", {"Immutable versions behind one pointer; reads take no lock", Kind::core});
  add<Reference>(registry, "reference", {"XLA's BackendConfigWrapper: one reader-writer lock", Kind::reference});
#ifndef STRESSPRIM_CONTENTION
  add_faults(registry);
#endif
}
