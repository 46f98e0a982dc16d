// What the harness asks of a state vector. plugin.hpp shows an adapter.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

namespace stressprim::state_vector::detail {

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

template <class Vector>
concept NestedCreation = bool(Vector::nested_creation);

template <class Vector>
concept IndependentCreation = bool(Vector::independent_creation);

template <class Vector>
concept RefusesHugeIds = bool(Vector::refuses_huge_ids);

template <class Vector>
concept SurvivesAllocationFailure = bool(Vector::survives_allocation_failure);

// Whether `Vector` is an adapter for values of type `T`. If not, the build stops with the first thing that it lacks.
template <class Vector, class T>
constexpr bool check_adapter() {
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
