#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/cache/faults.hpp>
#include <stressprim/scenarios/cache/plugin.hpp>
#include <stressprim/scenarios/cache/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::cache;
  namespace engine = stressprim::engine;
  using Kind = engine::ImplementationKind;
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });

#ifndef STRESSPRIM_EXPLORE
  static constexpr detail::Loops unsynchronised{detail::make_cache<UnsynchronisedCache<detail::Payload>, detail::Id>};
  engine::bind_limit(registry, detail::primitive_name, &unsynchronised);
#endif
  add<CoreAdapter>(registry, "core", {"stressprim::Cache: lock-free hits, nearly LRU", Kind::core});
  add<CoreLruAdapter>(registry, "core-lru", {"stressprim::Cache in exact LRU order", Kind::core});
  add<CoreAdaptiveAdapter>(registry, "core-adaptive", {"stressprim::Cache in an order that resists scans", Kind::core});
  add<ReferenceAdapter>(registry, "reference", {"The design of oneDNN's lru_cache_t", Kind::reference});
#ifndef STRESSPRIM_CONTENTION
  add_faults(registry);
#endif
}
