// How an interned object lies in memory, and what the untyped parts of the interner must know of it.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <type_traits>

#include <stressprim/core/detail/interner_store.hpp>

namespace stressprim::detail::interning {

// The key of a parameterless type.
struct NoKey {
  friend bool operator==(NoKey, NoKey) = default;
};

// A storage cannot copy such a key, and cannot take it either while other callers compare theirs with it.
template <class Key>
concept MoveOnlyKey = std::move_constructible<Key> && !std::copy_constructible<Key>;

template <class Storage, class Key>
inline constexpr bool needs_destruction = !std::is_trivially_destructible_v<Storage> || MoveOnlyKey<Key>;

template <class Storage, class Key>
struct Node : std::conditional_t<needs_destruction<Storage, Key>, DestructibleHeader, Header> {
  using KeptKey = std::conditional_t<MoveOnlyKey<Key>, std::unique_ptr<const Key>, NoKey>;

  // `make` returns the object itself, so the object need not be movable.
  template <class Make>
  Node(std::in_place_t, Make make) : object(make()) {
    if constexpr (needs_destruction<Storage, Key>) {
      this->destroy = [](DestructibleHeader& header) noexcept { static_cast<Node&>(header).destroy_members(); };
    }
  }

  // The header outlives the members: lookups by later destructors still read it.
  void destroy_members() noexcept {
    std::destroy_at(std::addressof(object));
    if constexpr (MoveOnlyKey<Key>) kept_key.reset();
  }

  static const Storage* object_of(const Header& header) noexcept {
    return std::addressof(static_cast<const Node&>(header).object);
  }

  [[gnu::always_inline]] static bool holds(const Header& header, const Key& key) {
    if constexpr (std::same_as<Key, NoKey>) {
      return true;
    } else {
      return *object_of(header) == key;
    }
  }

  [[no_unique_address]] KeptKey kept_key;
  Storage object;
};

template <class Storage, class Key>
inline constexpr TypeOperations operations_of{
    .shape = {std::max(sizeof(Node<Storage, Key>), Arena::smallest), alignof(Node<Storage, Key>)},
    .holds_key = [](const Header& entry, const void* key) -> bool {
      return Node<Storage, Key>::holds(entry, *static_cast<const Key*>(key));
    },
    .same_key = [](const void* one, const void* other) -> bool {
      return *static_cast<const Key*>(one) == *static_cast<const Key*>(other);
    }};

template <class Storage, class Id>
struct ParametricId {};
template <class Storage, class Id>
struct SingletonId {};
struct GivenAtRunTime {};

template <template <class, class> class Kind, class Storage, class Id>
using StaticName = TypeName<Kind<Storage, Id>, Id>;
template <template <class, class> class Kind, class Storage>
using RunTimeName = TypeName<Kind<Storage, GivenAtRunTime>, Storage, std::uintptr_t>;

struct NoInitialiser {
  template <class Storage>
  void operator()(Storage&) const noexcept {}
};

}  // namespace stressprim::detail::interning
