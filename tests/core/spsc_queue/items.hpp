#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/counted.hpp"

namespace stressprim::test {

template <class T>
inline constexpr std::size_t three_slots = sizeof(void*) + 3 * sizeof(T);

using Values = std::vector<std::int64_t>;

template <class Range>
Values values_of(const Range& items) {
  Values values;
  for (const auto& item : items) values.push_back(item.value());
  return values;
}

template <class Queue>
Values pop_until_empty(Queue& queue) {
  Values values;
  while (const auto item = queue.pop()) values.push_back(item->value());
  return values;
}

template <class Queue>
void push_range(Queue& queue, std::int64_t first, std::int64_t last) {
  for (std::int64_t value = first; value <= last; ++value) queue.emplace(value);
}

// Has no move of its own, and the copy that `countdown` reaches throws.
struct Fragile {
  explicit Fragile(std::int64_t value) : counted(value) {}
  Fragile(const Fragile& other) : counted(other.value()) {
    if (countdown > 0 && --countdown == 0) throw std::runtime_error("the copy failed");
  }
  std::int64_t value() const { return counted.value(); }

  static inline int countdown = 0;
  Counted counted;
};

// Runs a function when it is destroyed.
struct Farewell {
  explicit Farewell(std::function<void()> last_words = {}) : action(std::move(last_words)) {}
  Farewell(Farewell&& other) noexcept : action(std::exchange(other.action, nullptr)) {}
  ~Farewell() {
    if (action) action();
  }

  std::function<void()> action;
  Counted counted{0};
};

}  // namespace stressprim::test
