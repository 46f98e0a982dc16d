// A log-linear histogram of nanoseconds. Values below 256 and both extremes are exact; any other is off by under 0.4%.
//
// Each power of two gets its 1 KiB of buckets when it is first hit, so an empty histogram owns no memory and a typical
// one a few KiB, however many values it holds. It is not thread-safe: give each worker its own, and merge them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace stressprim::results {

class Histogram {
 public:
  struct Bucket {
    std::int64_t value;  // stands for all the values in the bucket
    std::uint64_t count;
    bool operator==(const Bucket&) const = default;
  };

  static constexpr int page_bits = 7;
  static constexpr std::size_t page_size = std::size_t{1} << page_bits;

  Histogram() = default;
  // The inverse of `buckets`, `min` and `max`.
  Histogram(const std::vector<Bucket>& buckets, std::int64_t min, std::int64_t max);

  // A negative value, which two cores' clocks can produce, counts as 0. `times` is at least 1.
  void record(std::int64_t value, std::uint64_t times = 1) {
    value = std::max<std::int64_t>(value, 0);
    const auto bits = static_cast<std::uint64_t>(value);
    const auto page = static_cast<std::size_t>(std::bit_width(bits >> page_bits));
    if (page >= pages_.size() || pages_[page].empty()) [[unlikely]] {
      add_page(page);
    }
    pages_[page][(bits >> shift_of(page)) % page_size] += times;
    count_ += times;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  void merge(const Histogram& other);
  // Keeps its memory.
  void clear();

  [[nodiscard]] std::uint64_t count() const { return count_; }

  // These are 0 for an empty histogram.
  [[nodiscard]] std::int64_t min() const { return count_ == 0 ? 0 : min_; }
  [[nodiscard]] std::int64_t max() const { return max_; }
  [[nodiscard]] double mean() const;
  // The smallest value that at least `fraction` (0 to 1) of all values do not exceed.
  [[nodiscard]] std::int64_t quantile(double fraction) const;

  // The buckets that are not empty, in rising order.
  [[nodiscard]] std::vector<Bucket> buckets() const;

  bool operator==(const Histogram& other) const {
    return min_ == other.min_ && max_ == other.max_ && buckets() == other.buckets();
  }

 private:
  // Page 0 holds 0 to 127, and page p the values from 2^(p + 6) up to twice that.
  static constexpr std::size_t shift_of(std::size_t page) { return page == 0 ? 0 : page - 1; }
  void add_page(std::size_t page);

  std::vector<std::vector<std::uint64_t>> pages_;
  std::uint64_t count_ = 0;
  std::int64_t min_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_ = 0;
};

}  // namespace stressprim::results
