#include <stressprim/scenarios/spsc_queue/adapters.hpp>
#include <stressprim/scenarios/spsc_queue/faults.hpp>
#include <stressprim/scenarios/spsc_queue/plugin.hpp>
#include <stressprim/scenarios/spsc_queue/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::spsc_queue;
  namespace engine = stressprim::engine;
  using Kind = engine::ImplementationKind;

#ifndef STRESSPRIM_EXPLORE
  static constexpr detail::Loops unsynchronised{
      engine::make_as<detail::TimedPair, detail::TimedPairOf<Unsynchronised>, std::size_t>};
  engine::bind_limit(registry, detail::primitive_name, &unsynchronised);
#endif
  add<CoreAdapter>(registry, "core", {"stressprim::SpscQueue: prefetching, recycled blocks", Kind::core});
  add<ReferenceAdapter>(registry, "reference", {"The design of the TSL profiler's LockFreeQueue", Kind::reference});
#ifndef STRESSPRIM_CONTENTION
  add_faults(registry);
#endif
}
