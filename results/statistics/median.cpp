#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <stressprim/results/statistics/median.hpp>

namespace stressprim::results {
namespace {

// The largest k such that the k-th smallest and the k-th largest of `count` values bound their median; 0 if none does.
std::size_t bounding_rank(std::size_t count) {
  // In logarithms, since 2^-count underflows.
  double log_chance = -static_cast<double>(count) * std::numbers::ln2;
  double tail = 0;
  for (std::size_t rank = 0;; ++rank) {
    tail += std::exp(log_chance);
    if (tail > error_rate / 2) return rank;
    log_chance += std::log(static_cast<double>(count - rank) / static_cast<double>(rank + 1));
  }
}

double middle_of_sorted(const std::vector<double>& values) {
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return middle_of_sorted(values);
}

std::optional<Estimate> estimate_median(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::sort(values.begin(), values.end());
  Estimate estimate{.median = middle_of_sorted(values)};
  if (const std::size_t rank = bounding_rank(values.size()); rank != 0) {
    estimate.interval = Interval{values[rank - 1], values[values.size() - rank]};
  }
  return estimate;
}

std::optional<Estimate> paired_ratio(std::span<const double> numerators, std::span<const double> denominators) {
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(numerators.size(), denominators.size()); ++i) {
    if (denominators[i] > 0) ratios.push_back(numerators[i] / denominators[i]);
  }
  return estimate_median(std::move(ratios));
}

Estimate nanoseconds_each(const Estimate& throughput) {
  Estimate time{.median = nanoseconds_per_second / throughput.median};
  if (const std::optional<Interval>& rates = throughput.interval; rates && rates->low > 0) {
    time.interval = Interval{nanoseconds_per_second / rates->high, nanoseconds_per_second / rates->low};
  }
  return time;
}

}  // namespace stressprim::results
