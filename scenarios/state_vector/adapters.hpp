// The adapter of `core`. The reference is its own.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <stressprim/core/state_vector.hpp>
#include <stressprim/scenarios/state_vector/detail/adapter.hpp>

namespace stressprim::state_vector {

template <class T>
class CoreAdapter {
 public:
  using Snapshot = typename StateVector<T>::Snapshot;

  static constexpr bool nested_creation = true;
  static constexpr bool independent_creation = true;
  static constexpr bool refuses_huge_ids = true;
  static constexpr bool survives_allocation_failure = true;
  static constexpr bool built_with_room = true;

  CoreAdapter() = default;
  explicit CoreAdapter(std::size_t count) : vector_(count) {}

  [[gnu::always_inline]] Snapshot snapshot() { return vector_.snapshot(); }

  [[gnu::always_inline]] T* get_or_create(Snapshot& snapshot, std::size_t id, auto&& create) {
    return or_null(snapshot.get_or_create(id, [&]() -> Expected<T> {
      std::optional<T> made = create();
      if (!made) return failure("refused");
      return std::move(*made);
    }));
  }

  [[gnu::always_inline]] T* get(Snapshot& snapshot, std::size_t id) { return or_null(snapshot.get(id)); }
  bool erase(Snapshot& snapshot, std::size_t id) { return snapshot.erase(id).has_value(); }
  auto operator[](std::size_t id) { return vector_[id]; }
  bool reserve(std::size_t count) { return vector_.reserve(count).has_value(); }

 private:
  [[gnu::always_inline]] static T* or_null(const Expected<T*>& found) { return found ? *found : nullptr; }

  StateVector<T> vector_;
};

}  // namespace stressprim::state_vector
