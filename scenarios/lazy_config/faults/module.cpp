#include <string>
#include <utility>

#include <stressprim/scenarios/lazy_config/detail/subject.hpp>
#include <stressprim/scenarios/lazy_config/faults/faults.hpp>

namespace {

template <class Adapter>
void add_fault(stressprim::engine::Registry& registry, std::string name, std::string description) {
  stressprim::lazy_config::detail::add_subject<Adapter>(
      registry, std::move(name), {std::move(description), stressprim::engine::ImplementationKind::faulty});
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::lazy_config::faults;
  add_fault<DanglingText>(registry, "dangling-text", "The text reference dangles after apply");
  add_fault<UnlockedEquality>(registry, "unlocked-equality", "Equality compares after unlocking");
  add_fault<UncheckedType>(registry, "unchecked-type", "Apply does not check the cached type");
  add_fault<LockedFunction>(registry, "locked-function", "A function that reads the config deadlocks");
  add_fault<LockOrder>(registry, "lock-order", "Equality takes both locks in argument order");
  add_fault<StaleText>(registry, "stale-text", "Apply keeps the cached text");
  add_fault<RelaxedPublish>(registry, "relaxed-publish", "Text is published without a release; only explore sees it");
}
