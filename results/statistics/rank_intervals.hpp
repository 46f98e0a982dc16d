// Intervals for a shift, from ranks. They are exact whatever the shape of the noise, and a wild value moves them no
// further than a mild one. `error` is the chance that an interval misses, half on each side.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <stressprim/results/statistics/median.hpp>

namespace stressprim::results {

class Shift {
 public:
  // Wilcoxon's signed ranks: for at least one independent difference, each symmetric about the shift.
  [[nodiscard]] static Shift paired(std::span<const double> differences);
  // Mann and Whitney's: for two independent samples, neither empty, whose distributions differ by the shift.
  [[nodiscard]] static Shift unpaired(std::span<const double> before, std::span<const double> after);

  // Hodges and Lehmann's estimate.
  [[nodiscard]] double estimate() const { return median(candidates_); }
  // Absent if there are too few values to be that sure.
  [[nodiscard]] std::optional<Interval> interval(double error) const;

 private:
  [[nodiscard]] std::size_t bounding_rank(double error) const;

  std::vector<double> candidates_;  // sorted: the means of all pairs of differences, or all differences between samples
  // With no shift, the chance that exactly i candidates lie below zero. Large samples have only the variance of i.
  std::vector<double> chances_;
  double variance_ = 0;
};

// The fewest pairs, or values on each side, that give an interval.
[[nodiscard]] std::size_t fewest_pairs(double error);
[[nodiscard]] std::size_t fewest_per_side(double error);

}  // namespace stressprim::results
