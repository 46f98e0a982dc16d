// Medians and their intervals, which assume nothing about the shape of the noise.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace stressprim::results {

// How often an interval may miss.
inline constexpr double error_rate = 0.05;

inline constexpr double nanoseconds_per_second = 1e9;

struct Interval {
  double low = 0;
  double high = 0;
  bool operator==(const Interval&) const = default;
};

struct Estimate {
  double median = 0;
  std::optional<Interval> interval;  // absent below six values, which cannot bound a median at 95%
  bool operator==(const Estimate&) const = default;
};

// There must be at least one value.
[[nodiscard]] double median(std::vector<double> values);

// The median, between the two order statistics that bound it at 95% or better. Absent if there are no values.
[[nodiscard]] std::optional<Estimate> estimate_median(std::vector<double> values);

// The same for numerators[i] / denominators[i], over the pairs that both have and whose denominator is positive.
[[nodiscard]] std::optional<Estimate> paired_ratio(std::span<const double> numerators,
                                                   std::span<const double> denominators);

// The time of one operation, from a throughput above 0.
[[nodiscard]] Estimate nanoseconds_each(const Estimate& throughput);

}  // namespace stressprim::results
