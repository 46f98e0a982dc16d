// A shared library with hidden visibility, which so has type_info objects of its own.
#pragma once

#include <cstddef>
#include <typeinfo>

#include <stressprim/core/interner.hpp>

namespace interner_library {

struct Width {
  using Key = int;
  static std::size_t hash(int bits) { return static_cast<std::size_t>(bits); }
  explicit Width(int bits) : bits(bits) {}
  bool operator==(int other) const { return bits == other; }
  int bits;
};

struct Unit {};

// Each file that includes this has a different type of this name.
namespace {
struct Private {};
}  // namespace

[[gnu::visibility("default")]] const std::type_info& width_type();
[[gnu::visibility("default")]] stressprim::Expected<const Width*> width(stressprim::Interner& interner, int bits);
[[gnu::visibility("default")]] stressprim::Expected<const Unit*> register_unit(stressprim::Interner& interner);
[[gnu::visibility("default")]] bool register_private(stressprim::Interner& interner);

}  // namespace interner_library
