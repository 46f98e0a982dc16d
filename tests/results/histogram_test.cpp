#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include <stressprim/results/statistics/histogram.hpp>

namespace stressprim::results {
namespace {

std::vector<std::int64_t> values_of_every_size(std::uint64_t seed, std::size_t count) {
  std::mt19937_64 random(seed);
  std::vector<std::int64_t> values(count);
  for (std::int64_t& value : values) {
    const std::uint64_t shift = 1 + random() % 63;
    value = static_cast<std::int64_t>(random() >> shift);
  }
  return values;
}

Histogram histogram_of(const std::vector<std::int64_t>& values) {
  Histogram histogram;
  for (const std::int64_t value : values) histogram.record(value);
  return histogram;
}

TEST(Histogram, QuantilesAreWithinFourThousandthsAndExtremesAreExact) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    std::vector<std::int64_t> values = values_of_every_size(seed, 1000);
    const Histogram histogram = histogram_of(values);
    std::sort(values.begin(), values.end());
    EXPECT_EQ(histogram.min(), values.front());
    EXPECT_EQ(histogram.quantile(1), values.back());
    for (std::size_t rank = 1; rank <= values.size(); rank += 7) {
      const auto exact = static_cast<double>(values[rank - 1]);
      EXPECT_NEAR(static_cast<double>(histogram.quantile(static_cast<double>(rank) / 1000)), exact, exact * 0.004);
    }
  }
}

TEST(Histogram, SmallValuesAreExact) {
  Histogram histogram;
  for (int value = 1; value <= 100; ++value) histogram.record(value);
  for (int percent = 1; percent <= 100; ++percent) EXPECT_EQ(histogram.quantile(percent / 100.0), percent);
  EXPECT_DOUBLE_EQ(histogram.mean(), 50.5);
}

TEST(Histogram, MergingEqualsRecordingEverythingInOne) {
  std::vector<std::int64_t> all = values_of_every_size(1, 20);
  const std::vector<std::int64_t> more = values_of_every_size(2, 500);
  Histogram merged = histogram_of(all);
  merged.merge(histogram_of(more));
  merged.merge(Histogram());
  all.insert(all.end(), more.begin(), more.end());
  EXPECT_EQ(merged, histogram_of(all));
}

TEST(Histogram, IsRebuiltFromItsBuckets) {
  for (const auto& values : {values_of_every_size(3, 300), {1000}, {1001, 1002}, {-5, INT64_MAX}, {}}) {
    const Histogram histogram = histogram_of(values);
    EXPECT_EQ(Histogram(histogram.buckets(), histogram.min(), histogram.max()), histogram);
  }
}

}  // namespace
}  // namespace stressprim::results
