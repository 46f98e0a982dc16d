// Runs a scenario's `load` over bytes in memory.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::test {

class MemoryInput final : public engine::Input {
 public:
  explicit MemoryInput(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] const std::string& name() const override { return name_; }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(size);
    return size;
  }

  void emit(std::span<const std::byte> parsed) override {
    emitted.append(reinterpret_cast<const char*>(parsed.data()), parsed.size());
  }

  std::string emitted;

 private:
  std::string name_ = "-";
  std::string_view rest_;
};

// Nothing if the input is refused.
std::optional<std::string> parsed(const auto& load, std::string_view bytes, const engine::Params& params) {
  MemoryInput input(bytes);
  try {
    load(input, params);
  } catch (const engine::BadInput&) {
    return std::nullopt;
  }
  return input.emitted;
}

// Aborts unless the text gives the same with Windows' line ends.
void check_line_ends(const auto& load, std::string_view text, const engine::Params& params) {
  const std::optional<std::string> plain = parsed(load, text, params);
  if (text.find('\r') != std::string_view::npos) return;
  std::string windows;
  for (const char byte : text) windows += byte == '\n' ? "\r\n" : std::string(1, byte);
  if (parsed(load, windows, params) != plain) std::abort();
}

}  // namespace stressprim::test
