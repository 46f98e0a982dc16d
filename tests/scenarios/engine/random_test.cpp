#include <algorithm>
#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/detail/random.hpp>

namespace stressprim::engine {
namespace {

// A seed's requests must not change, or reports of two releases would time different work.
TEST(Zipf, EachDrawIsTheInverseOfTheDistribution) {
  for (const std::size_t ranks : {1, 2, 7, 1000, 1024}) {
    for (const double skew : {0.0, 0.99, 10.0}) {
      std::vector<double> cumulative(ranks);
      double total = 0;
      for (std::size_t rank = 0; rank < ranks; ++rank) {
        cumulative[rank] = total += std::pow(static_cast<double>(rank + 1), -skew);
      }
      Random drawing(3);
      Random checking(3);
      for (const std::uint32_t drawn : zipf_sequence(drawing, 5000, ranks, skew)) {
        const auto found = std::upper_bound(cumulative.begin(), cumulative.end() - 1, checking.unit() * total);
        ASSERT_EQ(drawn, found - cumulative.begin()) << ranks << " ranks, skew " << skew;
      }
    }
  }
}

}  // namespace
}  // namespace stressprim::engine
