#include <stressprim/scenarios/state_vector/faults/faults.hpp>
#include <stressprim/scenarios/state_vector/plugin.hpp>

namespace stressprim::state_vector::faults {
namespace {

template <template <class> class Fault>
void add_fault(engine::Registry& registry, const char* name, const char* description) {
  detail::add_checked<Fault>(registry, name, {description, engine::ImplementationKind::faulty});
}

}  // namespace
}  // namespace stressprim::state_vector::faults

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::state_vector::faults;
  add_fault<DanglingErase>(registry, "dangling-erase", "Erase frees a value that a snapshot has returned");
  add_fault<StaleErase>(registry, "stale-erase", "New snapshots still find an erased value");
  add_fault<NoRecheck>(registry, "no-recheck", "A miss is not checked again under the lock");
  add_fault<WrappingSize>(registry, "wrapping-size", "The largest id wraps the size to zero");
  add_fault<NestedDeadlock>(registry, "nested-deadlock", "A creator that uses the vector deadlocks");
  add_fault<BlockingCreator>(registry, "blocking-creator", "A slow creator blocks every snapshot");
  add_fault<RelaxedPublish>(registry, "relaxed-publish", "A value is published without release order");
}
