// Writes JSON as it goes, with no tree in between: a report is saved again after every case.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stressprim::results {

class JsonWriter {
 public:
  // Members down to `indented_depth` levels get a line each; with 0 the whole text is one line.
  explicit JsonWriter(std::size_t indented_depth) : indented_depth_(indented_depth) {}

  void begin_object() { open('{', '}'); }
  void begin_array() { open('[', ']'); }
  void end();

  JsonWriter& key(std::string_view name);

  void text(std::string_view value);  // bytes that are not UTF-8 become U+FFFD
  void number(double value);          // null unless it is finite
  void real(double value);            // the same, but a whole number is written as 2.0
  void integer(std::int64_t value);
  void count(std::uint64_t value);
  void boolean(bool value);

  [[nodiscard]] std::string finish() &&;

 private:
  void open(char opener, char closer);
  void begin_value();
  void break_line(std::size_t depth);

  std::size_t indented_depth_;
  std::string out_;
  std::string closers_;  // of the containers that are open
  bool first_ = true;    // nothing is in the innermost container yet
  bool keyed_ = false;   // a key waits for its value
};

}  // namespace stressprim::results
