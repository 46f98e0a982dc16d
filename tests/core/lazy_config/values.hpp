#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <stressprim/core/lazy_config.hpp>

#include "support/counted.hpp"

namespace stressprim::test {

struct Tiling {
  int rows = 0;
  std::string name;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tiling, rows, name)

struct Annotated {
  int retries = 0;
  std::string opaque_metadata;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Annotated, retries, opaque_metadata)

// Calls back from inside its codec and its destructor.
struct Hooked {
  static inline std::function<void()> on_parse;
  static inline std::function<void()> on_print;
  static inline std::function<void()> on_destroy;

  static void run(const std::function<void()>& hook) {
    if (hook) hook();
  }
  ~Hooked() { run(on_destroy); }
};

}  // namespace stressprim::test

// Move-only, and without a default value.
template <>
struct stressprim::ConfigCodec<stressprim::test::Counted> {
  static Expected<test::Counted> parse(std::string_view text) { return test::Counted(std::stoll(std::string(text))); }
  static Expected<std::string> print(const test::Counted& value) { return std::to_string(value.value()); }
};

template <>
struct stressprim::ConfigCodec<stressprim::test::Hooked> {
  static Expected<test::Hooked> parse(std::string_view /*text*/) {
    test::Hooked::run(test::Hooked::on_parse);
    return {};
  }
  static Expected<std::string> print(const test::Hooked& /*value*/) {
    test::Hooked::run(test::Hooked::on_print);
    return "hooked";
  }
};
