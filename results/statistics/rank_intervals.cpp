#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include <stressprim/results/statistics/rank_intervals.hpp>

namespace stressprim::results {
namespace {

// Up to here the orderings can be counted in 64 bits. Beyond, the normal curve stands in; its tails are the heavier
// ones, so it errs towards a wider interval.
constexpr std::size_t max_exact_values = 62;

// Bounds the quadratic number of candidates. Leaving values out, blind to their size, keeps an interval valid.
constexpr std::size_t max_values = 1024;

std::vector<double> thinned(std::span<const double> values) {
  std::vector<double> kept(std::min(values.size(), max_values));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = values[i * values.size() / kept.size()];
  return kept;
}

std::vector<double> to_chances(const std::vector<std::uint64_t>& ways) {
  const auto total = static_cast<double>(std::accumulate(ways.begin(), ways.end(), std::uint64_t{0}));
  std::vector<double> chances;
  for (const std::uint64_t count : ways) chances.push_back(static_cast<double>(count) / total);
  return chances;
}

// The coefficients of (1 + q)(1 + q^2)...(1 + q^n).
std::vector<double> signed_rank_chances(std::size_t n) {
  std::vector<std::uint64_t> ways(n * (n + 1) / 2 + 1);
  ways[0] = 1;
  for (std::size_t rank = 1; rank <= n; ++rank) {
    for (std::size_t sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return to_chances(ways);
}

// The coefficients of the product of (1 - q^(m + i)) / (1 - q^i), for i from 1 to n.
std::vector<double> rank_sum_chances(std::size_t n, std::size_t m) {
  std::vector<std::uint64_t> ways(n * m + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t sum = ways.size() - 1; sum >= m + i; --sum) ways[sum] -= ways[sum - m - i];
    for (std::size_t sum = i; sum < ways.size(); ++sum) ways[sum] += ways[sum - i];
  }
  return to_chances(ways);
}

}  // namespace

Shift Shift::paired(std::span<const double> differences) {
  const std::vector<double> values = thinned(differences);
  Shift shift;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) shift.candidates_.push_back((values[i] + values[j]) / 2);
  }
  std::sort(shift.candidates_.begin(), shift.candidates_.end());
  if (values.size() <= max_exact_values) shift.chances_ = signed_rank_chances(values.size());
  shift.variance_ = static_cast<double>(shift.candidates_.size() * (2 * values.size() + 1)) / 12;
  return shift;
}

Shift Shift::unpaired(std::span<const double> before, std::span<const double> after) {
  const std::vector<double> from = thinned(before);
  const std::vector<double> to = thinned(after);
  Shift shift;
  for (const double first : from) {
    for (const double second : to) shift.candidates_.push_back(second - first);
  }
  std::sort(shift.candidates_.begin(), shift.candidates_.end());
  if (from.size() + to.size() <= max_exact_values) shift.chances_ = rank_sum_chances(from.size(), to.size());
  shift.variance_ = static_cast<double>(shift.candidates_.size() * (from.size() + to.size() + 1)) / 12;
  return shift;
}

std::size_t Shift::bounding_rank(double error) const {
  const double centre = static_cast<double>(candidates_.size()) / 2;
  double tail = 0;
  for (std::size_t below = 0;; ++below) {
    tail = chances_.empty() ? std::erfc((centre - static_cast<double>(below) - 0.5) / std::sqrt(2 * variance_)) / 2
                            : tail + chances_[below];
    if (tail > error / 2) return below;
  }
}

std::optional<Interval> Shift::interval(double error) const {
  const std::size_t rank = bounding_rank(error);
  if (rank == 0) return std::nullopt;
  return Interval{candidates_[rank - 1], candidates_[candidates_.size() - rank]};
}

std::size_t fewest_pairs(double error) { return static_cast<std::size_t>(std::ceil(std::log2(2 / error))); }

std::size_t fewest_per_side(double error) {
  double orderings = 2;  // of two samples of n values: 2n choose n
  double n = 1;
  for (; 2 / orderings > error; ++n) orderings *= 2 * (2 * n + 1) / (n + 1);
  return static_cast<std::size_t>(n);
}

}  // namespace stressprim::results
