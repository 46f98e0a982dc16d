// The texts that checked programs use. Each is told by a style and a number, which is all that the model keeps of it.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace stressprim::lazy_config::detail {

enum class Style : std::uint8_t {
  none,
  supplied,  // spaced as no value prints itself
  opaque,    // does not parse; its number is 0
  printed,   // as a value prints itself
  kept,      // the same, for a value that has taken in the opaque text
  unknown,   // none that the program could have made
};

struct Text {
  Style style = Style::none;
  std::int16_t number = 0;

  friend bool operator==(const Text&, const Text&) = default;
};

// Too long to be stored inside a std::string, so that a dangling view points into freed memory.
inline constexpr std::string_view opaque_text = "an opaque config, not JSON";

struct Pattern {
  Style style;
  std::string_view before_number;
  std::string_view after_number;
};

inline constexpr std::array<Pattern, 3> patterns{{
    {Style::supplied, R"({ "number": )", R"(, "note": "" })"},
    {Style::printed, R"({"number":)", R"(,"note":""})"},
    {Style::kept, R"({"number":)", R"(,"note":"an opaque config, not JSON"})"},
}};

inline std::string spell(Text text) {
  const auto* pattern = std::ranges::find(patterns, text.style, &Pattern::style);
  if (pattern == patterns.end()) return std::string(text.style == Style::opaque ? opaque_text : "");
  return std::string(pattern->before_number).append(std::to_string(text.number)).append(pattern->after_number);
}

// The reverse of `spell`. It does not allocate.
inline Text recognise(std::string_view text) {
  if (text.empty()) return {};
  if (text == opaque_text) return {Style::opaque};
  for (const auto& [style, before, after] : patterns) {
    if (!text.starts_with(before)) continue;
    const char* const end = text.data() + text.size();
    std::int16_t number = 0;
    const auto [rest, error] = std::from_chars(text.data() + before.size(), end, number);
    if (error == std::errc() && std::string_view(rest, end) == after) return {style, number};
  }
  return {Style::unknown};
}

inline bool parses(Text text) {
  return text.style == Style::supplied || text.style == Style::printed || text.style == Style::kept;
}

}  // namespace stressprim::lazy_config::detail
