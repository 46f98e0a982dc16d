// Types for two files to compare. One of them is a shared library with hidden visibility.
#pragma once

#include <typeinfo>
#include <vector>

#include <stressprim/core/interner.hpp>
#include <stressprim/core/lazy_config.hpp>

namespace identity {

// The mangled names of these two have an `L` and a digit, as that of something static has.
struct L2Cache {};
enum Level { first };

template <class T>
struct Of {};
template <auto Value>
struct With {};

inline auto local_to_inline() {
  struct Local {};
  return Local{};
}

// Each file that includes this has its own of the following.
namespace {
struct Unnamed {};
}  // namespace

static inline auto local_to_static() {
  struct Local {};
  return Local{};
}

template <class T>
static inline auto local_to_static_template() {
  struct Local {};
  return Local{};
}

static inline auto operator+(L2Cache, L2Cache) {
  struct Local {};
  return Local{};
}

static int variable;
[[maybe_unused]] static const auto lambda = [] {};

using LocalToStatic = decltype(local_to_static());
using Types = std::vector<const std::type_info*>;

static inline Types shared_types() {
  return {&typeid(L2Cache), &typeid(Of<L2Cache>), &typeid(local_to_inline()), &typeid(Of<With<first>>)};
}

static inline Types private_types() {
  return {&typeid(Unnamed),
          &typeid(Of<Unnamed>),
          &typeid(LocalToStatic),
          &typeid(Of<LocalToStatic>),
          &typeid(local_to_static_template<With<first>>()),
          &typeid(L2Cache{} + L2Cache{}),
          &typeid(With<&variable>),
          &typeid(lambda)};
}

struct Library {
  Types shared_types;
  Types private_types;
  stressprim::LazyConfig shared_config;   // holds an Of<L2Cache>
  stressprim::LazyConfig private_config;  // holds the library's Of<Unnamed>
  stressprim::Interner interner;          // has the singletons L2Cache and the library's LocalToStatic
};

[[gnu::visibility("default")]] void fill(Library& library);

}  // namespace identity

template <class T>
struct stressprim::ConfigCodec<identity::Of<T>> {
  static Expected<identity::Of<T>> parse(std::string_view /*text*/) { return {}; }
  static Expected<std::string> print(const identity::Of<T>& /*value*/) { return "of"; }
};
