// A value of any type behind a pointer, for the designs that ship beside `core`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include <stressprim/core/detail/type_identity.hpp>

namespace stressprim::lazy_config {

class Box {
 public:
  virtual ~Box() = default;
  [[nodiscard]] virtual std::unique_ptr<Box> clone() const = 0;
  [[nodiscard]] virtual std::string print() const = 0;
};

template <class T>
class BoxOf final : public Box {
 public:
  explicit BoxOf(T initial) : value(std::move(initial)) {}

  [[nodiscard]] std::unique_ptr<Box> clone() const override { return std::make_unique<BoxOf>(value); }
  [[nodiscard]] std::string print() const override { return value.print(); }

  T value;
};

// Null if the box holds another type.
template <class T>
T* unbox(Box& box) {
  return stressprim::detail::is_type<BoxOf<T>>(&typeid(box)) ? &static_cast<BoxOf<T>&>(box).value : nullptr;
}

// Null if the text does not parse.
template <class T>
std::unique_ptr<Box> parse_box(std::string_view text) {
  std::optional<T> parsed = T::parse(text);
  return parsed ? std::make_unique<BoxOf<T>>(std::move(*parsed)) : nullptr;
}

// Null if the text neither parses nor can be kept as opaque metadata.
template <class T>
std::unique_ptr<Box> parse_or_keep_box(std::string_view text) {
  if (auto parsed = parse_box<T>(text)) return parsed;
  T value;
  return value.keep_opaque(text) ? std::make_unique<BoxOf<T>>(std::move(value)) : nullptr;
}

}  // namespace stressprim::lazy_config
