// The typed value of the timed scenarios. It can hold any JSON, so that any config serves as input.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

namespace stressprim::lazy_config::detail {

// What a timed read computes from text: it touches the bytes, and is cheap beside the read itself.
inline std::uint64_t stamp_of(std::string_view text) {
  return text.empty() ? 0 : (text.size() << 8U) | static_cast<unsigned char>(text.back());
}

// Prints as {"stressprim_stamp":N,"config":...}, with opaque text as a JSON string.
struct Document {
  static constexpr std::string_view opening = R"({"stressprim_stamp":)";
  static constexpr std::string_view middle = R"(,"config":)";

  std::uint64_t stamp = 0;  // that of the text first supplied, plus one for each change
  nlohmann::json config;

  [[gnu::noinline]] static std::optional<Document> parse(std::string_view text) {
    std::uint64_t stamp = stamp_of(text);
    const bool printed = text.starts_with(opening) && text.ends_with('}');
    if (const auto split = printed ? text.find(middle) : std::string_view::npos; split != std::string_view::npos) {
      std::from_chars(text.data() + opening.size(), text.data() + split, stamp);
      text.remove_prefix(split + middle.size());
      text.remove_suffix(1);
    }
    nlohmann::json config = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (config.is_discarded()) return std::nullopt;
    return Document{stamp, std::move(config)};
  }

  [[nodiscard, gnu::noinline]] std::string print() const {
    return std::string(opening).append(std::to_string(stamp)).append(middle).append(config.dump()).append("}");
  }

  bool keep_opaque(std::string_view text) {
    stamp = stamp_of(text);
    config = text;
    return true;
  }

  static Document from_any_text(std::string_view text) {
    std::optional<Document> document = parse(text);
    if (!document) document.emplace().keep_opaque(text);
    return std::move(*document);
  }
};

}  // namespace stressprim::lazy_config::detail
