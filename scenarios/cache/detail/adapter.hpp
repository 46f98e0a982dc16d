// What a cache's adapter must have, may have, and may promise.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <stressprim/scenarios/check/detail/features.hpp>

namespace stressprim::cache::detail {

inline constexpr const char* primitive_name = "cache";

using Id = std::uint64_t;

// It has nothing to read: the count of references that shares an exception among threads is hidden from checkers.
struct CreatorThrew {};

template <class Value>
struct AnyCreator {
  std::optional<Value> operator()() const { return std::nullopt; }
};

struct AnyReader {
  void operator()(const auto& /*value*/) const {}
};

template <class Cache, class Value>
concept HasGetOrCreate = requires(Cache cache, const Id key) {
  { cache.get_or_create(key, AnyCreator<Value>{}, AnyReader{}) } -> std::same_as<bool>;
};

template <class Cache>
concept HasGet = requires(Cache cache, const Id key) { cache.get(key, AnyReader{}); };

template <class Cache>
concept GetAnswers = requires(Cache cache, const Id key) {
  { cache.get(key, AnyReader{}) } -> std::same_as<bool>;
};

template <class Cache>
concept HasSize = requires(Cache cache) {
  { cache.size() } -> std::integral;
};

template <class Cache>
concept HasCapacity = requires(Cache cache) {
  { cache.capacity() } -> std::integral;
};

template <class Cache>
concept HasSetCapacity = requires(Cache cache, std::size_t capacity) { cache.set_capacity(capacity); };

template <class Cache>
concept HasSetCapacityLazily = requires(Cache cache, std::size_t capacity) { cache.set_capacity_lazily(capacity); };

template <class Cache>
concept HasInvalidate = requires(Cache cache, const Id key) { cache.invalidate(key); };

template <class Cache>
concept FreesLate = bool(Cache::frees_late);

template <class Cache>
concept CreatorsMustSucceed = bool(Cache::creators_must_succeed);

STRESSPRIM_FEATURES
STRESSPRIM_FEATURE(0, can_get, "get", HasGet<A>);
STRESSPRIM_FEATURE(1, can_size, "size", HasSize<A>);
STRESSPRIM_FEATURE(2, can_capacity, "capacity", HasCapacity<A>);
STRESSPRIM_FEATURE(3, can_set_capacity, "set_capacity", HasSetCapacity<A>);
STRESSPRIM_FEATURE(4, can_set_capacity_lazily, "set_capacity_lazily", HasSetCapacityLazily<A>);
STRESSPRIM_FEATURE(5, creators_may_fail, "failing creators", !CreatorsMustSucceed<A>);
STRESSPRIM_GUARANTEE(6, single_flight);
STRESSPRIM_GUARANTEE(7, get_waits, A::single_flight&& HasGet<A>);
STRESSPRIM_GUARANTEE(8, exact_capacity);
STRESSPRIM_GUARANTEE(9, failure_keeps_entries, A::exact_capacity);
STRESSPRIM_GUARANTEE(10, independent_creation);
STRESSPRIM_GUARANTEE(11, nested_creation);
STRESSPRIM_GUARANTEE(12, detects_recursion, A::nested_creation&& A::single_flight);
STRESSPRIM_GUARANTEE(13, reentrant_destructors, (HasGet<A> || HasSize<A>) && !FreesLate<A>);
STRESSPRIM_GUARANTEE(14, survives_allocation_failure);
STRESSPRIM_GUARANTEE(15, invalidates);

template <class Cache>
constexpr std::size_t key_bytes_limit() {
  if constexpr (requires { requires Cache::max_key_bytes > 0; }) return Cache::max_key_bytes;
  return SIZE_MAX;
}

// Callers go on only if this is true, so that its messages are the only errors.
template <class Cache, class Value>
constexpr bool adapter_fits() {
  constexpr bool constructible = std::constructible_from<Cache, std::size_t>;
  constexpr bool get_fits = !HasGet<Cache> || GetAnswers<Cache>;
  static_assert(constructible, "a cache's adapter needs a constructor from its capacity, a std::size_t");
  static_assert(HasGetOrCreate<Cache, Value>,
                "a cache's adapter needs bool get_or_create(const Key& key, auto&& create, auto&& read)");
  static_assert(get_fits, "get(key, read) must return bool: whether it found a value");
  constexpr bool invalidate_fits = !has<Cache>(invalidates) || HasInvalidate<Cache>;
  static_assert(invalidate_fits, "a cache that declares `invalidates` needs invalidate(const Key& key)");
  return constructible && HasGetOrCreate<Cache, Value> && get_fits && invalidate_fits;
}

}  // namespace stressprim::cache::detail
