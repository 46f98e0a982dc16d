// The design of PaddlePaddle's StorageManager: a multimap from hash to object for each type, callbacks in
// std::function, and one spin lock over all parametric types that is held while constructing.
//
// Mended: every object's own destructor runs, and errors are std::exceptions.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <typeinfo>
#include <unordered_map>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::interner {

class BackoffLock {
 public:
  void lock() noexcept {
    // Pairs with the release in `unlock`.
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int pauses = 1; held_.load(std::memory_order_relaxed);) {
        if (pauses > most_pauses) {
          std::this_thread::yield();
          continue;
        }
        for (int pause = 0; pause < pauses; ++pause) stressprim::detail::cpu_relax();
        pauses *= 2;
      }
    }
  }

  // Pairs with the acquire in `lock`.
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  static constexpr int most_pauses = 32;
  std::atomic<bool> held_{false};
};

class Reference {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool survives_exceptions = true;
  static constexpr bool survives_allocation_failure = true;
  static constexpr bool checks_registration = true;
  static constexpr bool concurrent_registration = true;

  template <class T>
  void register_type() {
    const std::lock_guard lock(parametric_lock_);
    parametric_.try_emplace(&typeid(T));
  }

  template <class T>
  const T* get(const typename T::Key& key, auto... initialise) {
    const auto equals = [&](const Base& other) { return unbox<T>(other) == key; };
    const auto construct = [&]() -> Owned {
      auto box = std::make_unique<Box<T>>(key);
      (initialise(box->object), ...);
      return box;
    };
    return &unbox<T>(get_or_construct(typeid(T), T::hash(key), equals, construct));
  }

  template <class T>
  bool register_singleton(auto initialise) {
    const std::lock_guard lock(singleton_lock_);
    if (singletons_.contains(&typeid(T))) return false;
    auto box = std::make_unique<Box<T>>();
    initialise(box->object);
    singletons_.emplace(&typeid(T), std::move(box));
    return true;
  }

  template <class T>
  const T* singleton() {
    const std::lock_guard lock(singleton_lock_);
    const auto found = singletons_.find(&typeid(T));
    if (found == singletons_.end()) unregistered(typeid(T));
    return &unbox<T>(*found->second);
  }

 private:
  struct Base {
    virtual ~Base() = default;
  };

  template <class T>
  struct Box final : Base {
    explicit Box(const auto&... key) : object(key...) {}
    T object;
  };

  using Owned = std::unique_ptr<Base>;
  using TypeId = const std::type_info*;

  template <class T>
  static const T& unbox(const Base& base) {
    return static_cast<const Box<T>&>(base).object;
  }

  [[noreturn, gnu::cold]] static void unregistered(const std::type_info& type) {
    throw std::invalid_argument(std::string("type '") + type.name() + "' is not registered");
  }

  const Base& get_or_construct(const std::type_info& type, std::size_t hash,
                               const std::function<bool(const Base&)>& equals,
                               const std::function<Owned()>& construct) {
    const std::lock_guard lock(parametric_lock_);
    const auto found = parametric_.find(&type);
    if (found == parametric_.end()) unregistered(type);
    auto& objects = found->second;
    for (auto [candidate, end] = objects.equal_range(hash); candidate != end; ++candidate) {
      if (equals(*candidate->second)) return *candidate->second;
    }
    return *objects.emplace(hash, construct())->second;
  }

  std::unordered_map<TypeId, std::unordered_multimap<std::size_t, Owned>> parametric_;
  BackoffLock parametric_lock_;
  std::unordered_map<TypeId, Owned> singletons_;
  BackoffLock singleton_lock_;
};

}  // namespace stressprim::interner
