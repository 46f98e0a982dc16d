// The default codec of LazyConfig: any type that nlohmann-json converts.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <stressprim/core/error.hpp>

namespace stressprim {
namespace detail {

// nlohmann-json copies and prints by recursion, so deeper text could overflow the stack.
inline constexpr std::size_t max_json_depth = 100;

inline bool json_too_deep(std::string_view text) {
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size() && depth <= max_json_depth; ++at) {
    const char letter = text[at];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (letter == '\\') ++at;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if ((letter == '}' || letter == ']') && depth > 0) {
      --depth;
    }
  }
  return depth > max_json_depth;
}

}  // namespace detail

// Strict JSON nested at most 100 deep, printed compactly. A member `std::string opaque_metadata` takes text that does
// not parse.
template <class T>
struct JsonCodec {
  static Expected<T> parse(std::string_view text) {
    // nlohmann-json would take it for the end of the text, and ignore the rest.
    if (text.find('\0') != std::string_view::npos) return failure(ErrorCode::conversion_failed, "JSON has a NUL byte");
    if (detail::json_too_deep(text)) {
      return failure(ErrorCode::conversion_failed,
                     "JSON is nested deeper than the limit of " + std::to_string(detail::max_json_depth));
    }
    try {
      return Expected<T>(tl::in_place, nlohmann::json::parse(text).template get<T>());
    } catch (const nlohmann::json::exception& error) {
      return failure(ErrorCode::conversion_failed, error.what());
    }
  }

  static Expected<std::string> print(const T& value) {
    try {
      return nlohmann::json(value).dump();
    } catch (const nlohmann::json::exception& error) {
      return failure(ErrorCode::conversion_failed, error.what());
    }
  }

  static bool keep_opaque([[maybe_unused]] T& value, [[maybe_unused]] std::string_view text) {
    constexpr bool has_field = requires { value.opaque_metadata = std::string(); };
    if constexpr (has_field) value.opaque_metadata = std::string(text);
    return has_field;
  }
};

}  // namespace stressprim
