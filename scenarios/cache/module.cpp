#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/cache/model.hpp>
#include <stressprim/scenarios/cache/plugin.hpp>
#include <stressprim/scenarios/cache/trace_reader.hpp>
#include <stressprim/scenarios/cache/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });
  using namespace stressprim;
  using namespace stressprim::cache::detail;
  using Kind = engine::ImplementationKind;

  registry.add(engine::Primitive{
      .name = primitive_name,
      .description = "A bounded cache that creates each missing value once",
      .contract = check::contract<cache::Model>(),
      .peers = {{"rocksdb-hyperclock", "librocksdb-dev"}, {"rocksdb-lru", "librocksdb-dev"}, {"tbb", "libtbb-dev"}}});
  for (const auto describe : {hit_scenario, churn_scenario, stampede_scenario, flaky_scenario, resize_scenario,
                              nested_scenario, cache::trace_scenario}) {
    registry.add(describe());
  }
  cache::add<cache::CoreAdapter>(registry, "core", {"stressprim::Cache: lock-free hits, nearly LRU", Kind::core});
  cache::add<cache::CoreLruAdapter>(registry, "core-lru", {"stressprim::Cache in exact LRU order", Kind::core});
  cache::add<cache::ReferenceAdapter>(registry, "reference", {"The design of oneDNN's lru_cache_t", Kind::reference});
  if constexpr (engine::timed_loops) add_hit_micro<cache::UnsynchronisedCache<Payload>>(registry, "unsynchronised");
}
