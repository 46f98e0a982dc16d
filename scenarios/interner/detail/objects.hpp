// What the scenarios intern: objects of 48 bytes with keys of 32, in four types that share their keys.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/interner/detail/adapter.hpp>

namespace stressprim::interner::detail {

inline constexpr std::size_t type_count = 4;

// Objects that this thread has constructed. A shared counter would cost more than an insertion.
inline thread_local std::uint64_t constructions = 0;

struct Parameters {
  std::uint64_t id;
  std::uint64_t width;
  std::uint64_t flags;
  std::uint64_t group;  // all that the poor hash looks at

  friend bool operator==(const Parameters&, const Parameters&) = default;
};

// 2^group_bits keys are in a group.
inline Parameters parameters_of(std::uint64_t id, int group_bits = 0) { return {id, id * 8, ~id, id >> group_bits}; }

enum class Hashing { good, poor };

inline std::size_t hash_words(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t sum = first * 0x9e3779b97f4a7c15 + second * 0xbf58476d1ce4e5b9;
  return sum ^ (sum >> 32);
}

struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

template <std::size_t Type, Hashing How = Hashing::good>
struct Object : Pinned {
  using Key = Parameters;

  static std::size_t hash(const Key& key) {
    if constexpr (How == Hashing::poor) return key.group;
    return hash_words(key.id ^ std::rotl(key.width, 32), key.flags ^ std::rotl(key.group, 32));
  }

  static std::uint64_t stamp_of(std::uint64_t id) { return id * type_count + Type; }

  explicit Object(const Key& key) : key(key), stamp(stamp_of(key.id)) { ++constructions; }
  bool operator==(const Key& other) const { return key == other; }

  Key key;
  std::uint64_t stamp;
  std::uint64_t padding = 0;
};

// Calls `visit` with an integral_constant. Types take turns, as a random choice would time a mispredicted branch.
template <class Visit>
[[gnu::always_inline]] inline decltype(auto) with_type(std::uint64_t turn, Visit&& visit) {
  static_assert(type_count == 4);
  if (turn & 2) {
    return turn & 1 ? visit(std::integral_constant<std::size_t, 3>{}) : visit(std::integral_constant<std::size_t, 2>{});
  }
  return turn & 1 ? visit(std::integral_constant<std::size_t, 1>{}) : visit(std::integral_constant<std::size_t, 0>{});
}

template <class T, class A>
void prepare(A& interner, std::size_t expected) {
  interner.template register_type<T>();
  if constexpr (HasReserve<A>) interner.template reserve<T>(expected);
}

template <Hashing How, class A>
void prepare_objects(A& interner, std::size_t keys_per_type) {
  for (std::size_t turn = 0; turn < type_count; ++turn) {
    with_type(turn, [&](auto type) { prepare<Object<type(), How>>(interner, keys_per_type); });
  }
}

template <class T, class A>
[[gnu::always_inline]] inline const T* checked_get(A& interner, const Parameters& key) {
  const T* object = interner.template get<T>(key);
  engine::require(object != nullptr && object->stamp == T::stamp_of(key.id),
                  "get returned nothing, or the object of another key or type");
  return object;
}

template <Hashing How, class A>
[[gnu::always_inline]] inline const void* get_in_turn(A& interner, std::uint64_t turn, const Parameters& key) {
  return with_type(turn, [&](auto type) __attribute__((always_inline)) -> const void* {
    return checked_get<Object<type(), How>>(interner, key);
  });
}

inline engine::Parameter keys_parameter(const char* description, std::int64_t initial) {
  return {.name = "keys", .description = description, .initial = initial, .min = type_count, .max = 1e7};
}

}  // namespace stressprim::interner::detail
