// How a scenario reads --input. It is parsed once, before any case starts; each case then maps the parsed bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <stressprim/scenarios/engine/detail/errors.hpp>

namespace stressprim::engine {

class Input {
 public:
  // As the user gave it, with any suffix of compression; "-" is standard input.
  [[nodiscard]] virtual const std::string& name() const = 0;
  // Fills `buffer` with decompressed bytes, and falls short only at the end. Throws BadInput for a damaged file.
  virtual std::size_t read(std::span<char> buffer) = 0;
  // Appends to what workloads will find in `Setup::input`. Buffered, so one call per record is fine.
  virtual void emit(std::span<const std::byte> parsed) = 0;

 protected:
  ~Input() = default;
};

// Throws BadInput if a file that starts with these bytes is packed in a way that `Input` does not undo.
inline void refuse_archive(std::string_view start) {
  using namespace std::string_view_literals;
  const auto refuse = [start](std::size_t offset, std::string_view magic, const std::string& cause) {
    if (start.size() > offset && start.substr(offset).starts_with(magic)) throw BadInput("it is " + cause);
  };
  refuse(0, "PK\3\4", "a zip archive or a workbook; unpack it, as with `unzip -p`, or save it as text");
  refuse(0, "7z\xBC\xAF\x27\x1C", "a 7z archive; unpack it, as with `7z x -so`");
  refuse(0, "\x04\x22\x4D\x18", "compressed with lz4; unpack it, as with `lz4 -dc`");
  for (const std::string_view magic : {"ustar\0"sv, "ustar  \0"sv}) {
    refuse(257, magic, "a tar archive; unpack it, as with `tar -xOf`");
  }
}

// The lines of an input, ended by LF, CRLF or CR. Byte-order marks are dropped from the start of any line, since files
// may have been joined.
class Lines {
 public:
  static constexpr std::size_t longest = std::size_t{16} << 20;

  // `advice` ends the message for a file that is not text.
  explicit Lines(Input& input, std::string advice = {}) : input_(input), advice_(std::move(advice)) {
    refill();
    refuse_archive(rest_);
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
      throw BadInput("it is UTF-16 text; save it as UTF-8, as with `iconv -f UTF-16 -t UTF-8`");
    }
  }

  // The view lasts until the next call.
  std::optional<std::string_view> next() {
    ++number_;
    std::size_t length = 0;
    // A final CR needs the byte after it, which may be its LF.
    while ((length = scan(length)) + 1 >= rest_.size() && refill()) {
    }
    if (rest_.empty()) return std::nullopt;
    std::string_view line = rest_.substr(0, length);
    while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    rest_.remove_prefix(length);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    return line;
  }

  [[nodiscard]] std::size_t number() const { return number_; }

  // An error about the current line. The engine puts the file's name in front.
  [[nodiscard]] BadInput error(const std::string& message) const {
    return BadInput("line " + std::to_string(number_) + ": " + message);
  }

 private:
  static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  static constexpr std::size_t chunk = std::size_t{256} << 10;

  // Where the line ends, or the buffer does.
  [[nodiscard]] std::size_t scan(std::size_t from) const {
    for (; from < rest_.size(); ++from) {
      const auto byte = static_cast<unsigned char>(rest_[from]);
      if (byte == '\n' || byte == '\r') break;
      if (byte < '\t') throw error("binary data or UTF-16, not UTF-8 text" + (advice_.empty() ? "" : "; " + advice_));
    }
    if (from > longest) throw error("longer than the limit of " + std::to_string(longest >> 20) + " MiB");
    return from;
  }

  bool refill() {
    const std::size_t kept = rest_.size();
    if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
    buffer_.resize(kept + chunk);
    const std::size_t added = input_.read(std::span(buffer_).subspan(kept));
    rest_ = {buffer_.data(), kept + added};
    return added > 0;
  }

  Input& input_;
  std::string advice_;
  std::vector<char> buffer_;
  std::string_view rest_;
  std::size_t number_ = 0;
};

// `text` without the white space around it.
inline std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace stressprim::engine
