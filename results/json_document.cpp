#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <stressprim/results/errors.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/json_document.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

using Json = nlohmann::ordered_json;

// An iterator whose position lives outside it, which is how the parser's handler learns where the parser is.
struct SharedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return **position; }
  SharedCursor& operator++() {
    ++*position;
    return *this;
  }
  bool operator==(const SharedCursor& other) const { return *position == *other.position; }

  const char** position;
};

// Builds the tree as the library would, but within the limit of depth, and in linear time: the library searches an
// ordered object for each key, and copies its members whenever it grows.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view name, std::string_view text) : name_(name), text_(text), position_(text.data()) {}

  Json build() {
    const char* end = text_.data() + text_.size();
    Json::sax_parse(SharedCursor{&position_}, SharedCursor{&end}, this, Json::input_format_t::json, true, true);
    return std::move(values_.front());
  }

  // Parses as far as the value that has `ordinal` others before it, and fails there.
  [[noreturn]] void fail_at(std::size_t ordinal, std::string problem) {
    stop_at_ = ordinal;
    problem_ = std::move(problem);
    build();
    fail(problem_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(std::string& value) { return add(value); }
  bool binary(Json::binary_t&) { return false; }
  bool start_array(std::size_t) { return open(); }
  bool start_object(std::size_t) { return open(); }

  bool key(std::string& key) {
    keys_.push_back(key);
    return true;
  }

  bool end_array() {
    const auto first = values_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
    return close(Json::array_t(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
  }

  bool end_object() {
    const std::size_t size = values_.size() - starts_.back();
    const std::size_t first_key = keys_.size() - size;
    Json::object_t members;
    members.reserve(size);
    for (std::size_t i = 0; i < size; ++i) {
      members.emplace_back(std::move(keys_[first_key + i]), std::move(values_[starts_.back() + i]));
    }
    keys_.resize(first_key);
    return close(std::move(members));
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) {
    constexpr std::size_t max_length = 160;  // the library quotes the last token, however long
    const std::string_view what = error.what();
    const std::size_t dash = what.find(" - ");
    const std::string_view cause =
        what.substr(dash == std::string_view::npos ? what.find(' ') + 1 : dash + 3, max_length);
    const bool cut_short =
        cause.starts_with("unexpected end of input") || cause.find("missing closing quote") != cause.npos;
    fail(cut_short ? "not valid JSON: the file ends too early; was it cut short?"
                   : "not valid JSON: " + printable(cause));
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    // The last character read may be the line end after a number.
    const auto line = 1 + std::count(text_.data(), std::max(position_, text_.data() + 1) - 1, '\n');
    throw InputError(fmt::format("{}:{}: {}", name_, line, problem));
  }

  void count_value() {
    if (seen_++ == stop_at_) fail(problem_);
  }

  bool add(Json value) {
    count_value();
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    count_value();
    if (starts_.size() == max_json_depth)
      fail(fmt::format("nested deeper than the limit of {} levels", max_json_depth));
    starts_.push_back(values_.size());
    return true;
  }

  bool close(Json container) {
    values_.resize(starts_.back());
    starts_.pop_back();
    values_.push_back(std::move(container));
    return true;
  }

  std::string_view name_;
  std::string_view text_;
  const char* position_;
  std::vector<Json> values_;         // the finished members of all open containers
  std::vector<std::string> keys_;    // the keys of those that are in objects
  std::vector<std::size_t> starts_;  // where in `values_` each open container begins
  std::size_t seen_ = 0;
  std::size_t stop_at_ = std::numeric_limits<std::size_t>::max();
  std::string problem_;
};

// Finds `wanted` below `node`, counting the values that come before it and writing its path.
bool locate(const Json& node, const Json& wanted, std::size_t& ordinal, std::string& path) {
  if (&node == &wanted) return true;
  ++ordinal;
  if (!node.is_structured()) return false;
  std::size_t index = 0;
  for (auto child = node.begin(); child != node.end(); ++child, ++index) {
    if (!locate(*child, wanted, ordinal, path)) continue;
    path.insert(0, node.is_object() ? "." + printable(child.key()) : fmt::format("[{}]", index));
    return true;
  }
  return false;
}

std::string describe_found(const Json& value) {
  if (value.is_string()) return "text";
  if (value.is_structured()) return value.is_array() ? "a list" : "an object";
  return value.dump();
}

}  // namespace

JsonDocument::JsonDocument(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  if (text_.find_first_not_of(" \t\r\n") == std::string::npos) throw InputError(name_ + ":1: the file is empty");
  if (const std::size_t zero = text_.find('\0'); zero != std::string::npos) {
    const auto line = 1 + std::count(text_.data(), text_.data() + zero, '\n');
    throw InputError(fmt::format("{}:{}: not UTF-8 text; is the file compressed, or saved as UTF-16?", name_, line));
  }
  root_ = std::make_unique<Json>(TreeBuilder(name_, text_).build());
}

JsonDocument::~JsonDocument() = default;

JsonDocument JsonDocument::load(const std::string& path, std::size_t max_bytes) {
  return {path, read_file(path, max_bytes)};
}

void Field::fail(std::string_view problem) const {
  std::size_t ordinal = 0;
  std::string path;
  locate(*document_->root_, *value_, ordinal, path);
  if (path.starts_with('.')) path.erase(0, 1);
  if (!path.empty()) path += ": ";
  TreeBuilder(document_->name_, document_->text_).fail_at(ordinal, path.append(problem));
}

void Field::expect(bool holds, std::string_view what) const {
  if (!holds) fail(fmt::format("expected {}, found {}", what, describe_found(*value_)));
}

bool Field::is_null() const { return value_->is_null(); }
bool Field::is_text() const { return value_->is_string(); }
bool Field::is_number() const { return value_->is_number(); }
bool Field::is_integer() const { return value_->is_number_integer(); }
bool Field::is_array() const { return value_->is_array(); }
bool Field::is_object() const { return value_->is_object(); }

const std::string& Field::text() const {
  expect(is_text(), "text");
  return value_->get_ref<const std::string&>();
}

double Field::number() const {
  expect(is_number(), "a number");
  return value_->get<double>();
}

std::int64_t Field::integer() const {
  constexpr double limit = 0x1p63;
  // Other programs write whole numbers as 2.0 or 1e6.
  const bool fits = value_->is_number_unsigned() ? value_->get<std::int64_t>() >= 0
                                                 : is_integer() || (is_number() && std::abs(number()) < limit &&
                                                                    number() == std::trunc(number()));
  expect(fits, "a whole number");
  return value_->get<std::int64_t>();
}

std::uint64_t Field::count() const {
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  expect(integer() >= 0, "a number that is not negative");
  return static_cast<std::uint64_t>(integer());
}

bool Field::boolean() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::vector<Field> Field::items() const {
  expect(is_array(), "a list");
  std::vector<Field> fields;
  fields.reserve(value_->size());
  for (const Json& item : value_->get_ref<const Json::array_t&>()) fields.push_back({*document_, item});
  return fields;
}

std::vector<std::pair<std::string_view, Field>> Field::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string_view, Field>> fields;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    fields.emplace_back(key, Field(*document_, value));
  }
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  expect(is_object(), "an object");
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (name == key && !value.is_null()) return Field(*document_, value);
  }
  return std::nullopt;
}

Field Field::at(std::string_view key) const {
  const std::optional<Field> member = find(key);
  if (!member) fail(fmt::format("\"{}\" is missing", key));
  return *member;
}

}  // namespace stressprim::results
