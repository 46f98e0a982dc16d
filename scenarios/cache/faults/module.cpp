#include <stressprim/scenarios/cache/detail/subject.hpp>
#include <stressprim/scenarios/cache/faults/flawed_cache.hpp>

namespace stressprim::cache::faults {
namespace {

template <Flaw flaw>
struct With {
  template <class Key, class Value>
  struct Cache : FlawedCache<Key, Value> {
    explicit Cache(std::size_t capacity) : FlawedCache<Key, Value>(flaw, capacity) {}

    bool get(const Key& key, auto&& read)
      requires(flaw == Flaw::wakes_before_storing)
    {
      return this->get_if_admitted(key, read);
    }
  };
};

template <Flaw flaw>
void add_fault(engine::Registry& registry, const char* name, const char* description) {
  detail::add_subject<With<flaw>::template Cache>(registry, name, {description, engine::ImplementationKind::faulty});
}

}  // namespace
}  // namespace stressprim::cache::faults

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::cache::faults;
  add_fault<Flaw::shrink_empties>(registry, "halving-empties", "Halving a full cache empties it");
  add_fault<Flaw::poisoned_key>(registry, "poisoned-key", "After a creator throws, its key fails for ever");
  add_fault<Flaw::cleanup_waits>(registry, "cleanup-deadlock",
                                 "After a failure, waits under the lock for a creator that may need it");
  add_fault<Flaw::unbounded_growth>(registry, "unbounded-growth",
                                    "Evicts only when exactly full, so never once the capacity is lowered lazily");
  add_fault<Flaw::evicts_pending>(registry, "evicts-pending",
                                  "Evicts pending entries, so that one key is created twice at once");
  add_fault<Flaw::failure_evicts>(registry, "failure-evicts", "Evicts a good entry for a creation that then fails");
  add_fault<Flaw::destroys_under_lock>(registry, "destroys-under-lock",
                                       "Destroys values under the lock, which their destructors may need");
  add_fault<Flaw::dangling_value>(registry, "dangling-value", "Hands out a reference that eviction invalidates");
  add_fault<Flaw::relaxed_ready>(registry, "relaxed-ready",
                                 "Marks a value ready with relaxed order; x86-64 hides it from stress");
  add_fault<Flaw::wakes_before_storing>(registry, "early-wake", "Waiters have a value before get can find it");
}
