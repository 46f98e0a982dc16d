// What a cache's adapter must have, may have, and may promise.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace stressprim::cache::detail {

inline constexpr const char* primitive_name = "cache";

using Id = std::uint64_t;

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
concept SingleFlight = bool(Cache::single_flight);

template <class Cache>
concept GetWaits = HasGet<Cache> && SingleFlight<Cache> && bool(Cache::get_waits);

template <class Cache>
concept ExactCapacity = bool(Cache::exact_capacity);

template <class Cache>
concept FailureKeepsEntries = ExactCapacity<Cache> && bool(Cache::failure_keeps_entries);

template <class Cache>
concept IndependentCreation = bool(Cache::independent_creation);

template <class Cache>
concept NestedCreation = bool(Cache::nested_creation);

template <class Cache>
concept DetectsRecursion = NestedCreation<Cache> && SingleFlight<Cache> && bool(Cache::detects_recursion);

template <class Cache>
concept SurvivesAllocationFailure = bool(Cache::survives_allocation_failure);

template <class Cache>
concept FreesLate = bool(Cache::frees_late);

template <class Cache>
concept ReentrantDestructors =
    (HasGet<Cache> || HasSize<Cache>) && !FreesLate<Cache> && bool(Cache::reentrant_destructors);

template <class Cache>
concept CreatorsMustSucceed = bool(Cache::creators_must_succeed);

template <class Cache>
concept LimitsKeys = (Cache::max_key_bytes > 0);

template <class Cache>
concept IntegerKeysOnly = (Cache::max_key_bytes == sizeof(Id));

// Callers go on only if this is true, so that its messages are the only errors.
template <class Cache, class Value>
constexpr bool adapter_fits() {
  constexpr bool constructible = std::constructible_from<Cache, std::size_t>;
  constexpr bool get_fits = !HasGet<Cache> || GetAnswers<Cache>;
  static_assert(constructible, "a cache's adapter needs a constructor from its capacity, a std::size_t");
  static_assert(HasGetOrCreate<Cache, Value>,
                "a cache's adapter needs bool get_or_create(const Key& key, auto&& create, auto&& read)");
  static_assert(get_fits, "get(key, read) must return bool: whether it found a value");
  return constructible && HasGetOrCreate<Cache, Value> && get_fits;
}

}  // namespace stressprim::cache::detail
