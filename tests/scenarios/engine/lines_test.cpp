#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/detail/input.hpp>

namespace stressprim::engine {
namespace {

using Texts = std::vector<std::string>;

Texts lines_of(std::string_view text) {
  struct StringInput final : Input {
    [[nodiscard]] const std::string& name() const override { return label; }
    std::size_t read(std::span<char> buffer) override {
      const std::size_t size = rest.copy(buffer.data(), buffer.size());
      rest.remove_prefix(size);
      return size;
    }
    void emit(std::span<const std::byte>) override {}

    std::string label;
    std::string_view rest;
  } input;
  input.rest = text;
  Lines lines(input);
  Texts found;
  while (const auto line = lines.next()) found.emplace_back(*line);
  return found;
}

TEST(Lines, EveryLineEndGivesTheSameLines) {
  for (const char* text : {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "a\n\r\nb", "\uFEFFa\n\nb"}) {
    EXPECT_EQ(lines_of(text), (Texts{"a", "", "b"}));
  }
  EXPECT_EQ(lines_of(""), Texts{});
}

TEST(Lines, JoinedFilesLoseEveryByteOrderMark) {
  EXPECT_EQ(lines_of("\uFEFFa\n\uFEFF\uFEFFa\n\uFEFF\n"), (Texts{"a", "a", ""}));
}

TEST(Lines, ALineEndMayStraddleTwoReads) {
  for (std::size_t length = (256 << 10) - 3; length < (256 << 10) + 3; ++length) {
    const std::string first(length, 'x');
    EXPECT_TRUE(lines_of(first + "\r\nb") == (Texts{first, "b"})) << length;
  }
}

TEST(Lines, BinaryDataAndEndlessLinesAreRefused) {
  EXPECT_THROW(lines_of(std::string("a\nb\0c", 5)), BadInput);
  EXPECT_THROW(lines_of(std::string(Lines::longest + 1, 'x')), BadInput);
}

}  // namespace
}  // namespace stressprim::engine
