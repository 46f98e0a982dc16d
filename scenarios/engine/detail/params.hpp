// A scenario's parameters: what it declares, and the values that one case has.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace stressprim::engine {

using Value = std::variant<std::int64_t, double, std::string>;

struct Parameter {
  std::string name{};
  std::string description{};
  Value initial{};  // the default, which also gives the type
  double min = 0;
  double max = 1e9;
  std::vector<Value> choices{};  // if there are any, the only values allowed
  // Otherwise a case's id names the parameter only when it differs from the default. A parameter that is added to an
  // existing scenario must leave this off, or old ids would change.
  bool always_in_id = false;
  bool shapes_input = false;  // `Scenario::load` reads it; cases that agree on all such share one parse
};

class Params {
 public:
  using Entry = std::pair<std::string, Value>;

  Params() = default;
  explicit Params(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  [[nodiscard]] std::int64_t integer(std::string_view name) const { return std::get<std::int64_t>(at(name)); }
  [[nodiscard]] std::size_t size(std::string_view name) const { return static_cast<std::size_t>(integer(name)); }
  [[nodiscard]] double real(std::string_view name) const { return std::get<double>(at(name)); }
  [[nodiscard]] const std::string& text(std::string_view name) const { return std::get<std::string>(at(name)); }

  [[nodiscard]] const Value& at(std::string_view name) const {
    for (const auto& [key, value] : entries_) {
      if (key == name) return value;
    }
    throw std::logic_error("the scenario declares no parameter '" + std::string(name) + "'");
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace stressprim::engine
