// Whether two `type_info` objects stand for one type.
//
// Their addresses cannot say, as each shared library may have its own for a type. Nor can their names: two files may
// each have a private type of one name, which `type_info::operator==` tells apart under GCC but not under Clang.
#pragma once

#include <atomic>
#include <cctype>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>

#include <cxxabi.h>

namespace stressprim::detail {

struct FreeText {
  void operator()(char* text) const noexcept { std::free(text); }
};
using MallocText = std::unique_ptr<char, FreeText>;

// Null if the name is not understood, or memory is short.
inline MallocText demangle(const char* name) noexcept {
  return MallocText(abi::__cxa_demangle(name, nullptr, nullptr, nullptr));
}

inline std::string readable_name(const std::type_info& type) {
  const MallocText name = demangle(type.name());
  return name ? name.get() : type.name();
}

// A static function or variable is mangled with an `L` before its name's length, but identifiers and enumerators have
// that pair too. The demangler drops only the mark of linkage, so that is the `L` whose removal changes nothing.
// Where the demangler cannot tell, the answer is the safe one: yes.
inline bool mentions_static_name(const char* name, const char* readable) noexcept {
  for (const char* mark = std::strchr(name, 'L'); mark != nullptr; mark = std::strchr(mark + 1, 'L')) {
    if (std::isdigit(static_cast<unsigned char>(mark[1])) == 0) continue;
    const MallocText unmarked(static_cast<char*>(std::malloc(std::strlen(name))));
    if (readable == nullptr || !unmarked) return true;
    std::memcpy(unmarked.get(), name, static_cast<std::size_t>(mark - name));
    std::memcpy(unmarked.get() + (mark - name), mark + 1, std::strlen(mark));
    const MallocText without = demangle(unmarked.get());
    if (without && std::strcmp(without.get(), readable) == 0) return true;
  }
  return false;
}

// A static operator has no such mark, so any operator but `()` and `[]`, which are members, may be one.
inline bool mentions_operator(std::string_view readable) noexcept {
  constexpr std::string_view word = "operator";
  constexpr std::string_view symbols = "+-*/%^&|~!=<>,\"";
  for (auto at = readable.find(word); at != std::string_view::npos; at = readable.find(word, at + 1)) {
    const std::string_view rest = readable.substr(at + word.size());
    const bool starts_word = at == 0 || std::string_view(" :<(").find(readable[at - 1]) != std::string_view::npos;
    if (starts_word && rest.find_first_of(symbols) == 0) return true;
  }
  return false;
}

// Whether a type of this mangled name may belong to one source file: it is made from something in an unnamed
// namespace, a lambda or class with no name (`$_0` to Clang), or something static.
[[gnu::cold]] inline bool is_private_type_name(const char* name) noexcept {
  if (std::strstr(name, "_GLOBAL__N") != nullptr || std::strstr(name, "$_") != nullptr) return true;
  const MallocText readable = demangle(name);
  return mentions_static_name(name, readable.get()) || (readable && mentions_operator(readable.get()));
}

// Takes microseconds for equal names at different addresses.
inline bool same_type(const std::type_info& one, const std::type_info& other) noexcept {
  return &one == &other || (one == other && !is_private_type_name(one.name()));
}

template <class T>
[[gnu::noinline]] bool is_alias_of(const std::type_info& type) noexcept {
  // Relaxed: it remembers a fact about T, and publishes nothing.
  static constinit std::atomic<bool> is_shared{false};
  if (is_shared.load(std::memory_order_relaxed)) return typeid(T) == type;
  if (!same_type(typeid(T), type)) return false;
  is_shared.store(true, std::memory_order_relaxed);
  return true;
}

// `same_type` for a read path: it studies T's name once. False for null.
template <class T>
[[gnu::always_inline]] inline bool is_type(const std::type_info* type) noexcept {
  return __builtin_expect(type == &typeid(T), true) || (type != nullptr && is_alias_of<T>(*type));
}

}  // namespace stressprim::detail
