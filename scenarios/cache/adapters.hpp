// The adapters of `core`, `core-lru`, `core-adaptive` and `reference`.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include <stressprim/core/cache.hpp>
#include <stressprim/scenarios/cache/reference.hpp>

namespace stressprim::cache {

template <class Key, class Value, class Order>
class OrderedAdapter {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool get_waits = true;
  static constexpr bool exact_capacity = true;
  static constexpr bool failure_keeps_entries = true;
  static constexpr bool independent_creation = true;
  static constexpr bool nested_creation = true;
  static constexpr bool detects_recursion = true;
  static constexpr bool reentrant_destructors = true;
  static constexpr bool survives_allocation_failure = true;
  static constexpr bool invalidates = true;

  explicit OrderedAdapter(std::size_t capacity) : cache_(static_cast<std::ptrdiff_t>(capacity)) {}

  [[gnu::always_inline]] bool get_or_create(const Key& key, auto&& create, auto&& read) {
    const auto guard = cache_.get_or_create(key, [&]() -> Expected<Value> {
      std::optional<Value> value = create();
      if (!value) return failure("no value");
      return std::move(*value);
    });
    if (guard) read(**guard);
    return guard.has_value();
  }

  [[gnu::always_inline]] bool get(const Key& key, auto&& read) {
    const auto guard = cache_.get(key);
    if (guard) read(*guard);
    return static_cast<bool>(guard);
  }

  void invalidate(const Key& key) { cache_.invalidate(key); }

  std::size_t size() const { return cache_.size(); }
  std::size_t capacity() const { return cache_.capacity(); }
  // These fail only for a negative capacity.
  void set_capacity(std::size_t capacity) { (void)cache_.set_capacity(static_cast<std::ptrdiff_t>(capacity)); }
  void set_capacity_lazily(std::size_t capacity) {
    (void)cache_.set_capacity_lazily(static_cast<std::ptrdiff_t>(capacity));
  }

 private:
  Cache<Key, Value, Order> cache_;
};

template <class Key, class Value>
using CoreAdapter = OrderedAdapter<Key, Value, NearlyLru>;

template <class Key, class Value>
using CoreLruAdapter = OrderedAdapter<Key, Value, ExactLru>;

template <class Key, class Value>
using CoreAdaptiveAdapter = OrderedAdapter<Key, Value, Adaptive>;

template <class Key, class Value>
class ReferenceAdapter : public ReferenceCache<Key, Value> {
  using Base = ReferenceCache<Key, Value>;

 public:
  static constexpr bool single_flight = true;
  static constexpr bool get_waits = true;
  static constexpr bool exact_capacity = true;
  static constexpr bool independent_creation = true;
  static constexpr bool nested_creation = true;
  static constexpr bool survives_allocation_failure = true;

  using Base::Base;

  bool get_or_create(const Key& key, auto&& create, auto&& read) {
    const auto pointer = Base::get_or_create(key, [&]() -> typename Base::Pointer {
      std::optional<Value> value = create();
      return value ? std::make_shared<const Value>(std::move(*value)) : nullptr;
    });
    if (pointer) read(*pointer);
    return pointer != nullptr;
  }

  bool get(const Key& key, auto&& read) {
    const auto pointer = Base::get(key);
    if (pointer) read(*pointer);
    return pointer != nullptr;
  }
};

}  // namespace stressprim::cache
