#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <stressprim/results/json/writer.hpp>

namespace stressprim::results {

void JsonWriter::break_line(std::size_t depth) { out_.append("\n").append(2 * depth, ' '); }

void JsonWriter::begin_value() {
  if (std::exchange(keyed_, false) || closers_.empty()) return;
  if (!std::exchange(first_, false)) out_ += ',';
  if (closers_.size() <= indented_depth_) break_line(closers_.size());
}

void JsonWriter::open(char opener, char closer) {
  begin_value();
  out_ += opener;
  closers_ += closer;
  first_ = true;
}

void JsonWriter::end() {
  if (!std::exchange(first_, false) && closers_.size() <= indented_depth_) break_line(closers_.size() - 1);
  out_ += closers_.back();
  closers_.pop_back();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_ += closers_.size() <= indented_depth_ ? ": " : ":";
  keyed_ = true;
  return *this;
}

void JsonWriter::text(std::string_view value) {
  using Library = nlohmann::ordered_json;
  begin_value();
  out_ += Library(value).dump(-1, ' ', false, Library::error_handler_t::replace);
}

void JsonWriter::number(double value) {
  begin_value();
  out_ += std::isfinite(value) ? fmt::to_string(value) : "null";
}

void JsonWriter::real(double value) {
  begin_value();
  out_ += nlohmann::ordered_json(value).dump();
}

void JsonWriter::integer(std::int64_t value) {
  begin_value();
  out_ += std::to_string(value);
}

void JsonWriter::count(std::uint64_t value) {
  begin_value();
  out_ += std::to_string(value);
}

void JsonWriter::boolean(bool value) {
  begin_value();
  out_ += value ? "true" : "false";
}

std::string JsonWriter::finish() && {
  if (indented_depth_ != 0) out_ += '\n';
  return std::move(out_);
}

}  // namespace stressprim::results
