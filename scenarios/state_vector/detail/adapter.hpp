// What a state vector's adapter must have, may have, and may promise.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

#include <stressprim/scenarios/check/detail/features.hpp>

namespace stressprim::state_vector::detail {

inline constexpr const char* primitive_name = "state-vector";

// Stands for any creator: it returns a value, returns nothing to fail, or throws.
template <class T>
struct AnyCreator {
  std::optional<T> operator()() const { return std::nullopt; }
};

template <class Vector>
using SnapshotOf = decltype(std::declval<Vector&>().snapshot());

// What `get` returns: a raw or a smart pointer.
template <class Vector>
using PointerOf = decltype(std::declval<Vector&>().get(std::declval<SnapshotOf<Vector>&>(), std::size_t{}));

template <class P, class T>
concept PointerTo = requires(P pointer) {
  static_cast<bool>(pointer);
  { *pointer } -> std::convertible_to<const T&>;
};

template <class Vector>
concept HasSnapshot = requires(Vector vector) { vector.snapshot(); };

template <class Vector, class T>
concept HasGet = PointerTo<PointerOf<Vector>, T>;

template <class Vector, class T>
concept HasGetOrCreate = requires(Vector vector, SnapshotOf<Vector> snapshot, AnyCreator<T> create) {
  { vector.get_or_create(snapshot, std::size_t{}, create) } -> std::convertible_to<PointerOf<Vector>>;
};

template <class Vector>
concept HasErase = requires(Vector vector, SnapshotOf<Vector> snapshot) {
  { vector.erase(snapshot, std::size_t{}) } -> std::convertible_to<bool>;
};

template <class Vector>
concept HasIndex = requires(Vector vector) { *vector[std::size_t{}]; };

template <class Vector>
concept HasReserve = requires(Vector vector) { vector.reserve(std::size_t{}); };

STRESSPRIM_FEATURES
STRESSPRIM_FEATURE(0, can_erase, "erase", HasErase<A>);
STRESSPRIM_FEATURE(1, can_index, "indexing", HasIndex<A>);
STRESSPRIM_FEATURE(2, can_reserve, "reserve", HasReserve<A>);
STRESSPRIM_FEATURE(3, nested_creation, "nested creation", A::nested_creation);
STRESSPRIM_FEATURE(4, independent_creation, "independent creation", A::independent_creation);
STRESSPRIM_FEATURE(5, refuses_huge_ids, "huge ids", A::refuses_huge_ids);
STRESSPRIM_FEATURE(6, survives_allocation_failure, "allocation failure", A::survives_allocation_failure);
STRESSPRIM_FEATURE(7, built_with_room, "construction with room",
                   A::built_with_room&& std::constructible_from<A, std::size_t>);

// Callers go on only if this is true, so that its messages are the only errors.
template <class Vector, class T>
constexpr bool adapter_fits() {
  static_assert(std::default_initializable<Vector>, "a state-vector adapter needs a default constructor");
  static_assert(HasSnapshot<Vector>, "a state-vector adapter needs snapshot()");
  static_assert(
      !HasSnapshot<Vector> || HasGet<Vector, T>,
      "a state-vector adapter needs get(Snapshot&, std::size_t id), returning a pointer to the value or null");
  static_assert(!HasGet<Vector, T> || HasGetOrCreate<Vector, T>,
                "a state-vector adapter needs get_or_create(Snapshot&, std::size_t id, auto&& create), returning what "
                "get does; create() returns std::optional<T>");
  return std::default_initializable<Vector> && HasGet<Vector, T> && HasGetOrCreate<Vector, T>;
}

}  // namespace stressprim::state_vector::detail
