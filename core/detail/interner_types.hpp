// The types that an interner knows, found by the address of their `type_info`.
//
// A library built with hidden visibility has a `type_info` of its own for a type that others also use. The first lookup
// through such an address finds the type by its mangled name, under a lock, and adds the address as an alias.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <typeinfo>
#include <vector>

#include <stressprim/core/detail/interner_address_map.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/type_identity.hpp>

namespace stressprim::detail::interning {

// A type within one interner: its number, from 1, under bits that set its hashes apart from those of other types.
using TypeCode = std::uint64_t;
inline constexpr TypeCode unknown_type = 0;
inline constexpr unsigned type_number_bits = 20;
inline constexpr std::uint64_t type_number_mask = (std::uint64_t{1} << type_number_bits) - 1;

class TypeDirectory {
 public:
  // Takes no lock. `unknown_type` means only that this address is new: ask `resolve`.
  [[nodiscard, gnu::always_inline]] TypeCode find(const std::type_info& type) const noexcept {
    return aliases_.find(type);
  }

  // `unknown_type` means that the type has not been added.
  [[nodiscard]] TypeCode resolve(const std::type_info& type) {
    const TypeCode code = find(type);
    return code != unknown_type ? code : learn(type, IfAbsent::leave);
  }

  TypeCode add(const std::type_info& type) {
    const TypeCode code = find(type);
    return code != unknown_type ? code : learn(type, IfAbsent::add);
  }

 private:
  enum class IfAbsent { leave, add };

  struct Known {
    const std::type_info* type;
    std::size_t name_hash;
  };

  static TypeCode code_of(std::uint64_t number) noexcept {
    return (number * golden_ratio & ~type_number_mask) | number;
  }

  [[gnu::cold, gnu::noinline]] TypeCode learn(const std::type_info& type, IfAbsent if_absent) {
    const std::lock_guard lock(mutex_);
    if (const TypeCode code = find(type); code != unknown_type) return code;
    const Known wanted{&type, type.hash_code()};
    const std::size_t position = position_of(wanted);
    const bool absent = position == known_.size();
    if (absent && if_absent == IfAbsent::leave) return unknown_type;
    if (position == type_number_mask) throw std::length_error("an interner holds at most 1,048,575 types");

    aliases_.make_room();
    if (absent) known_.push_back(wanted);
    const TypeCode code = code_of(position + 1);
    aliases_.insert(type, code);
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
  alignas(cache_line) std::mutex mutex_;
  std::vector<Known> known_;
};

}  // namespace stressprim::detail::interning
