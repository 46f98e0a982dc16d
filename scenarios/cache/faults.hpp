// The caches that ship with a fault each.
#pragma once

#include <stressprim/scenarios/cache/detail/subject.hpp>
#include <stressprim/scenarios/cache/flawed_cache.hpp>

namespace stressprim::cache {
namespace faults {

using Flawed = FlawedCache<detail::Id, detail::CheckedValue>;

struct FlawedWithGet : Flawed {
  using Flawed::Flawed;
  bool get(detail::Id key, const Read& read) { return get_if_admitted(key, read); }
};

struct FlawedWithInvalidate : Flawed {
  static constexpr bool invalidates = true;

  using Flawed::Flawed;
  void invalidate(detail::Id key) { drop(key); }
};

template <Flaw flaw, class Cache>
struct FlawedSubject : detail::Subject<Cache> {
  explicit FlawedSubject(const check::Program& program) : detail::Subject<Cache>(program, flaw) {}
};

template <Flaw flaw, class Cache = Flawed>
constexpr const auto& with = check::detail::factory<FlawedSubject<flaw, Cache>>;

}  // namespace faults

inline void add_faults(engine::Registry& registry) {
  using namespace faults;
  check::detail::add_faults(
      registry, detail::primitive_name,
      {{with<Flaw::shrink_empties>, "halving-empties", "Halving a full cache empties it"},
       {with<Flaw::poisoned_key>, "poisoned-key", "After a creator throws, its key fails for ever"},
       {with<Flaw::cleanup_waits>, "cleanup-deadlock",
        "After a failure, waits under the lock for a creator that may need it"},
       {with<Flaw::unbounded_growth>, "unbounded-growth",
        "Evicts only when exactly full, so never once the capacity is lowered lazily"},
       {with<Flaw::evicts_pending>, "evicts-pending",
        "Evicts pending entries, so that one key is created twice at once"},
       {with<Flaw::failure_evicts>, "failure-evicts", "Evicts a good entry for a creation that then fails"},
       {with<Flaw::destroys_under_lock>, "destroys-under-lock",
        "Destroys values under the lock, which their destructors may need"},
       {with<Flaw::dangling_value>, "dangling-value", "Hands out a reference that eviction invalidates"},
       {with<Flaw::relaxed_ready>, "relaxed-ready",
        "Marks a value ready with relaxed order; x86-64 hides it from stress"},
       {with<Flaw::wakes_before_storing, FlawedWithGet>, "early-wake", "Waiters have a value before get can find it"},
       {with<Flaw::overlooks_pending, FlawedWithInvalidate>, "keeps-stale",
        "Keeps a value whose creation began before its key was invalidated"}});
}

}  // namespace stressprim::cache
