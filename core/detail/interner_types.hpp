// The types that an interner knows, found by the address of their `type_info` and, for some, an id from the caller.
//
// A library built with hidden visibility has a `type_info` of its own for a type that others also use. The first lookup
// through such an address finds the type by its mangled name, under a lock, and adds the address as an alias.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <stressprim/core/detail/interner_array.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/type_identity.hpp>

namespace stressprim::detail::interning {

// The id of a type that its `type_info` alone identifies.
struct NoId {
  explicit operator std::uintptr_t() const noexcept { return 0; }
  friend bool operator==(NoId, NoId) = default;
};

// A map from the address of a `type_info` and an id to a word, which readers search without a lock. One writer at a
// time.
template <class Value, class Id = NoId>
class AddressMap {
 public:
  // Gives `Value{}` if the address is absent.
  [[nodiscard, gnu::always_inline]] Value find(const std::type_info& type, Id id = {}) const noexcept {
    const auto slots = slots_.read();
    for (std::size_t index = home(&type, id);; ++index) {
      const Slot& slot = slots.wrapped(index);
      // Pairs with the release in `place`.
      const std::type_info* address = slot.address.load(std::memory_order_acquire);
      if (address == &type && slot.id == id) [[likely]] {
        return slot.value;
      }
      if (address == nullptr) return Value{};
    }
  }

  // Makes room for one more address. A failed allocation changes nothing.
  void make_room() {
    const std::size_t size = slots_.write().size();
    if ((count_ + 1) * slots_per_address <= size) return;
    slots_.grow(size < first_size ? first_size : 2 * size, [](ArrayView<Slot> from, ArrayView<Slot> to) {
      for (const Slot& slot : from) {
        if (const auto* address = slot.address.load(std::memory_order_relaxed)) place(to, address, slot.id, slot.value);
      }
    });
  }

  // After `make_room`, for an address that is absent.
  void insert(const std::type_info& type, Id id, Value value) noexcept {
    place(slots_.write(), &type, id, value);
    ++count_;
  }

 private:
  struct Slot {
    std::atomic<const std::type_info*> address{nullptr};
    [[no_unique_address]] Id id{};
    Value value{};
  };

  // Sparse, since a type that is not in its first slot costs every lookup of it a second probe.
  static constexpr std::size_t slots_per_address = checking_build ? 2 : 8;
  static constexpr std::size_t first_size = checking_build ? 2 : 64;

  // Checking builds make all types collide, so that what they do does not depend on where a library was loaded.
  static std::size_t home(const std::type_info* address, Id id) noexcept {
    const std::uint64_t key =
        reinterpret_cast<std::uintptr_t>(address) + std::rotl(static_cast<std::uintptr_t>(id) * golden_ratio, 32);
    return checking_build ? 0 : (key * golden_ratio) >> 32;
  }

  static void place(ArrayView<Slot> slots, const std::type_info* address, Id id, Value value) noexcept {
    std::size_t index = home(address, id);
    while (slots.wrapped(index).address.load(std::memory_order_relaxed) != nullptr) ++index;
    slots.wrapped(index).id = id;
    slots.wrapped(index).value = value;
    // Pairs with the acquire in `find`.
    slots.wrapped(index).address.store(address, std::memory_order_release);
  }

  GrowingArray<Slot> slots_;
  std::size_t count_ = 0;
};

// A type within one interner: the low bits are its number, from 1, and the high bits make its hashes differ from those
// of other types.
using TypeCode = std::uint64_t;
inline constexpr TypeCode unknown_type = 0;
inline constexpr unsigned type_number_bits = 20;
inline constexpr std::uint64_t type_number_mask = (std::uint64_t{1} << type_number_bits) - 1;

// How a caller names a type. `Tag` covers the storage, so no id can lead to an object of another class.
template <class Tag, class Shown, class Id = NoId>
struct TypeName {
  static const std::type_info& info() noexcept { return typeid(Tag); }

  [[gnu::cold]] std::string text() const {
    const std::string name = "'" + readable_name(typeid(Shown)) + "'";
    return std::is_same_v<Id, NoId> ? name : name + " with id " + std::to_string(static_cast<std::uintptr_t>(id));
  }

  [[no_unique_address]] Id id{};
};

// Its methods take a `TypeName`.
class TypeDirectory {
 public:
  // Takes no lock. `unknown_type` means only that this address is new: ask `resolve`.
  [[nodiscard, gnu::always_inline]] TypeCode find(auto name) const noexcept {
    return aliases_for(*this, name.id).find(name.info(), name.id);
  }

  // `unknown_type` means that the type has not been added.
  [[nodiscard]] TypeCode resolve(auto name) {
    const TypeCode code = find(name);
    return code != unknown_type ? code : look_up_by_name(name.info(), name.id, IfAbsent::leave);
  }

  TypeCode add(auto name) {
    const TypeCode code = find(name);
    return code != unknown_type ? code : look_up_by_name(name.info(), name.id, IfAbsent::add);
  }

 private:
  enum class IfAbsent { leave, add };

  struct Known {
    const std::type_info* type;
    std::size_t name_hash;
  };

  template <class Id>
  static auto& aliases_for(auto& self, Id /*id*/) noexcept {
    if constexpr (std::is_same_v<Id, NoId>) {
      return self.aliases_;
    } else {
      return self.aliases_with_ids_;
    }
  }

  static TypeCode code_of(std::uint64_t number) noexcept {
    return (number * golden_ratio & ~type_number_mask) | number;
  }

  [[gnu::cold, gnu::noinline]] TypeCode look_up_by_name(const std::type_info& type, auto id, IfAbsent if_absent) {
    const std::lock_guard lock(mutex_);
    auto& aliases = aliases_for(*this, id);
    if (const TypeCode code = aliases.find(type, id); code != unknown_type) return code;
    const Known wanted{&type, type.hash_code()};
    const std::pair key{position_of(wanted), static_cast<std::uintptr_t>(id)};
    if (!codes_.contains(key)) {
      if (if_absent == IfAbsent::leave) return unknown_type;
      if (codes_.size() == type_number_mask) throw std::length_error("an interner holds at most 1,048,575 types");
    }

    aliases.make_room();
    if (key.first == known_.size()) known_.push_back(wanted);
    const TypeCode code = codes_.try_emplace(key, code_of(codes_.size() + 1)).first->second;
    aliases.insert(type, id, code);
    return code;
  }

  [[nodiscard]] std::size_t position_of(const Known& wanted) const noexcept {
    std::size_t position = 0;
    for (const Known& known : known_) {
      if (known.name_hash == wanted.name_hash && same_type(*known.type, *wanted.type)) break;
      ++position;
    }
    return position;
  }

  AddressMap<TypeCode> aliases_;
  AddressMap<TypeCode, std::uintptr_t> aliases_with_ids_;
  alignas(cache_line) std::mutex mutex_;
  std::vector<Known> known_;
  std::map<std::pair<std::size_t, std::uintptr_t>, TypeCode> codes_;  // by position in `known_`, and id
};

}  // namespace stressprim::detail::interning
