#include <stressprim/scenarios/spsc_queue/detail/subject.hpp>
#include <stressprim/scenarios/spsc_queue/faults/flawed_queue.hpp>
#include <stressprim/scenarios/spsc_queue/faults/self_move.hpp>

namespace stressprim::spsc_queue::faults {
namespace {

template <template <class> class Adapter>
void add_fault(engine::Registry& registry, const char* name, const char* description) {
  detail::add_subject<Adapter>(registry, name, {description, engine::ImplementationKind::faulty});
}

template <Flaw flaw>
struct With {
  template <class T>
  using Queue = FlawedQueue<T, flaw>;
};

}  // namespace
}  // namespace stressprim::spsc_queue::faults

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::spsc_queue::faults;
  add_fault<With<Flaw::relaxed_publish>::Queue>(registry, "relaxed-publish",
                                                "Publishes the index with relaxed order; x86-64 hides it from stress");
  add_fault<With<Flaw::publish_before_item>::Queue>(registry, "publish-before-item",
                                                    "Publishes the index before the item is built");
  add_fault<With<Flaw::publish_before_link>::Queue>(registry, "publish-before-link",
                                                    "Publishes the index before the next block is linked");
  add_fault<With<Flaw::stale_end>::Queue>(registry, "false-empty", "Answers from a cached index that is out of date");
  add_fault<With<Flaw::lost_on_failure>::Queue>(registry, "lost-on-failure",
                                                "Loses the item when a block cannot be allocated");
  add_fault<SelfMoveEmpties>(registry, "self-move-empties", "Moving a drained batch to itself empties it");
}
