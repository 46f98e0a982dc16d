#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/state_vector/adapters.hpp>
#include <stressprim/scenarios/state_vector/faults.hpp>
#include <stressprim/scenarios/state_vector/plugin.hpp>
#include <stressprim/scenarios/state_vector/reference.hpp>
#include <stressprim/scenarios/state_vector/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::state_vector;
  namespace engine = stressprim::engine;
  using Kind = engine::ImplementationKind;
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });

#ifndef STRESSPRIM_EXPLORE
  static constexpr detail::Loops unsynchronised = detail::loops_of<Unsynchronised>;
  engine::bind_limit(registry, detail::primitive_name, &unsynchronised);
#endif
  add<CoreAdapter>(registry, "core", {"Pages of slots that never move; a snapshot is an epoch guard", Kind::core});
  add<Reference>(registry, "reference", {"XLA's design: one mutex and a table copied per creation", Kind::reference});
#ifndef STRESSPRIM_CONTENTION
  add_faults(registry);
#endif
}
