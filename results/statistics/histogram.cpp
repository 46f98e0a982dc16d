#include <cmath>

#include <stressprim/results/statistics/histogram.hpp>

namespace stressprim::results {

Histogram::Histogram(const std::vector<Bucket>& buckets, std::int64_t min, std::int64_t max) {
  for (const Bucket& bucket : buckets) {
    if (bucket.count != 0) record(bucket.value, bucket.count);
  }
  if (count_ == 0) return;
  min_ = std::min(min_, min);
  max_ = std::max(max_, max);
}

void Histogram::add_page(std::size_t page) {
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page].resize(page_size);
}

void Histogram::merge(const Histogram& other) {
  for (std::size_t page = 0; page < other.pages_.size(); ++page) {
    if (other.pages_[page].empty()) continue;
    add_page(page);
    for (std::size_t slot = 0; slot < page_size; ++slot) pages_[page][slot] += other.pages_[page][slot];
  }
  count_ += other.count_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

void Histogram::clear() {
  for (std::vector<std::uint64_t>& page : pages_) std::fill(page.begin(), page.end(), 0);
  count_ = 0;
  min_ = std::numeric_limits<std::int64_t>::max();
  max_ = 0;
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
  std::vector<Bucket> used;
  for (std::size_t page = 0; page < pages_.size(); ++page) {
    const std::size_t width = std::size_t{1} << shift_of(page);
    const std::size_t first = page == 0 ? 0 : page_size;
    for (std::size_t slot = 0; slot < pages_[page].size(); ++slot) {
      if (pages_[page][slot] == 0) continue;
      const auto middle = static_cast<std::int64_t>((first + slot) * width + width / 2);
      used.push_back({std::clamp(middle, min_, max_), pages_[page][slot]});
    }
  }
  return used;
}

double Histogram::mean() const {
  double sum = 0;
  for (const Bucket& bucket : buckets()) sum += static_cast<double>(bucket.value) * static_cast<double>(bucket.count);
  return count_ == 0 ? 0 : sum / static_cast<double>(count_);
}

std::int64_t Histogram::quantile(double fraction) const {
  // Keeps a product that should be whole, such as 0.07 * 100, from rounding up to the next rank.
  constexpr double slack = 1 - 4 * std::numeric_limits<double>::epsilon();
  const double rank = std::ceil(fraction * static_cast<double>(count_) * slack);
  if (rank <= 1) return min();
  if (rank >= static_cast<double>(count_)) return max();
  std::uint64_t seen = 0;
  for (const Bucket& bucket : buckets()) {
    seen += bucket.count;
    if (static_cast<double>(seen) >= rank) return bucket.value;
  }
  return max();
}

}  // namespace stressprim::results
