// JSON from outside the program, read within limits. Every fault is an InputError that names the file and the line:
//
//   const JsonDocument suite = JsonDocument::load("suite.json");
//   for (const Field entry : suite.root().at("cases").items()) threads.push_back(entry.at("threads").integer());
//
//   suite.json:7: cases[1].threads: expected a whole number, found text
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stressprim::results {

inline constexpr std::size_t max_json_bytes = std::size_t{512} << 20;
inline constexpr std::size_t max_json_depth = 32;

struct JsonNode;
struct JsonTree;

// One value of a document, which must outlive it. Each accessor fails if the value has another type.
class Field {
 public:
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_object() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::uint64_t count() const;  // a whole number that is not negative
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint64_t>> count_pairs() const;
  // In the file's order. A key that the file repeats is repeated here.
  [[nodiscard]] std::vector<std::pair<std::string_view, Field>> members() const;

  // The first member of that name. One that is null counts as absent, and `at` then fails.
  [[nodiscard]] std::optional<Field> find(std::string_view name) const;
  [[nodiscard]] Field at(std::string_view key) const;

  // Throws an InputError that says where this value is.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class JsonDocument;
  Field(const JsonTree& tree, const JsonNode& node) : tree_(&tree), node_(&node) {}
  void expect(bool holds, std::string_view what) const;

  const JsonTree* tree_;
  const JsonNode* node_;
};

class JsonDocument {
 public:
  // `name` stands for the text in messages. Comments are allowed.
  JsonDocument(std::string name, std::string text);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument();

  [[nodiscard]] static JsonDocument load(const std::string& path, std::size_t max_bytes = max_json_bytes);

  [[nodiscard]] Field root() const;

 private:
  std::unique_ptr<JsonTree> tree_;
};

}  // namespace stressprim::results
