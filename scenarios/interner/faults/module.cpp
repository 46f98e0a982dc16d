// Interners with one fault each.
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <stdexcept>

#include <stressprim/scenarios/interner/faults/shelf.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>
#include <stressprim/scenarios/interner/reference.hpp>

namespace stressprim::interner::faults {
namespace {

// Both promise what a lock that is held while constructing cannot give.
struct NestedSpin : Reference {
  static constexpr bool nested_creation = true;
};

struct SlowConstructorBlocks : Reference {
  static constexpr bool independent_creation = true;
};

struct ThrowsText : Reference {
  template <class T>
  const T* get(const typename T::Key& key) {
    try {
      return Reference::get<T>(key);
    } catch (const std::invalid_argument&) {
      throw "the type is not registered";
    }
  }
};

// Frees the memory as a `delete` through a base with no virtual destructor does.
class SkipsDestructors : public AnyTypeWelcome {
 public:
  template <class T>
  const T* get(const typename T::Key& key) {
    const std::lock_guard lock(mutex_);
    if (const T* found = shelf_.find<T>(key)) return found;
    return shelf_.add(std::shared_ptr<T>(new T(key), [](T* object) { ::operator delete(object); }));
  }

 private:
  std::mutex mutex_;
  Shelf shelf_;
};

// Keeps only a plain pointer to a parameterless object.
class LeaksSingletons : public Reference {
 public:
  static constexpr bool survives_exceptions = false;
  static constexpr bool survives_allocation_failure = false;

  template <class T>
  bool register_singleton(auto initialise) {
    return Reference::register_singleton<T*>([&](T*& object) { initialise(*(object = new T)); });
  }

  template <class T>
  const T* singleton() {
    return *Reference::singleton<T*>();
  }
};

class NoRecheck : public AnyTypeWelcome {
 public:
  template <class T>
  const T* get(const typename T::Key& key) {
    std::unique_lock lock(mutex_);
    if (const T* found = shelf_.find<T>(key)) return found;
    lock.unlock();
    auto object = std::make_shared<T>(key);
    lock.lock();
    return shelf_.add(std::move(object));
  }

 private:
  std::mutex mutex_;
  Shelf shelf_;
};

class EarlyPublish : public AnyTypeWelcome {
 public:
  template <class T>
  const T* get(const typename T::Key& key, auto... initialise) {
    std::unique_lock lock(mutex_);
    if (const T* found = shelf_.find<T>(key)) return found;
    T* object = shelf_.add(std::make_shared<T>(key));
    lock.unlock();
    (initialise(*object), ...);
    return object;
  }

 private:
  std::mutex mutex_;
  Shelf shelf_;
};

// Hits read an immutable version of the shelf without the lock. On x86-64 the missing release changes no instruction.
class RelaxedPublish : public AnyTypeWelcome {
 public:
  template <class T>
  const T* get(const typename T::Key& key) {
    if (const T* found = current_.load(std::memory_order_acquire)->find<T>(key)) return found;
    const std::lock_guard lock(mutex_);
    if (const T* found = versions_.back().find<T>(key)) return found;
    Shelf& next = versions_.emplace_back(versions_.back());
    const T* object = next.add(std::make_shared<T>(key));
    current_.store(&next, std::memory_order_relaxed);
    return object;
  }

 private:
  std::mutex mutex_;
  std::list<Shelf> versions_{1};
  std::atomic<const Shelf*> current_{&versions_.back()};
};

template <class A>
void add_fault(engine::Registry& registry, const char* name, const char* description) {
  detail::add_subject<A>(registry, name, {description, engine::ImplementationKind::faulty});
}

}  // namespace
}  // namespace stressprim::interner::faults

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::interner::faults;
  add_fault<NestedSpin>(registry, "nested-spin", "A constructor that interns spins for ever");
  add_fault<SlowConstructorBlocks>(registry, "slow-blocks", "A slow constructor stalls lookups of every other key");
  add_fault<ThrowsText>(registry, "throws-text", "An unregistered type is reported by throwing a const char*");
  add_fault<SkipsDestructors>(registry, "skips-destructors", "Objects are freed without their own destructors");
  add_fault<LeaksSingletons>(registry, "leaks-singletons", "Parameterless objects are never destroyed");
  add_fault<NoRecheck>(registry, "no-recheck", "Callers that race for a key each get an object of their own");
  add_fault<EarlyPublish>(registry, "early-publish", "An object can be found before its initialiser has run");
  add_fault<RelaxedPublish>(registry, "relaxed-publish", "An object is published without release (needs explore)");
}
