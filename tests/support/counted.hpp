#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace stressprim::test {

// A move-only value with no default constructor that counts its objects, moved-from ones included. The count is shared
// by the whole program, so compare it through a `LiveCount`.
class Counted {
 public:
  static constexpr std::int64_t moved_from = -1;
  static constexpr std::int64_t destroyed = -2;

  explicit Counted(std::int64_t value) noexcept : value_(value) { count(1); }
  Counted(Counted&& other) noexcept : value_(std::exchange(other.value_, moved_from)) { count(1); }
  Counted& operator=(Counted&& other) noexcept {
    value_ = std::exchange(other.value_, moved_from);
    return *this;
  }
  ~Counted() {
    value_ = destroyed;
    count(-1);
  }

  std::int64_t value() const noexcept { return value_; }
  bool operator==(const Counted&) const = default;

  static std::int64_t live() noexcept { return live_.load(std::memory_order_relaxed); }

 private:
  // Relaxed, so that counting hides no race from ThreadSanitizer.
  static void count(std::int64_t change) noexcept { live_.fetch_add(change, std::memory_order_relaxed); }

  static inline std::atomic<std::int64_t> live_{0};
  std::int64_t value_;
};

// `const LiveCount live;` and later `live()`: the `Counted` objects made since, less those destroyed.
class LiveCount {
 public:
  std::int64_t operator()() const noexcept { return Counted::live() - before_; }

 private:
  std::int64_t before_ = Counted::live();
};

}  // namespace stressprim::test

template <>
struct std::hash<stressprim::test::Counted> {
  std::size_t operator()(const stressprim::test::Counted& key) const noexcept {
    return std::hash<std::int64_t>{}(key.value());
  }
};
