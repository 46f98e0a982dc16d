#include <latch>
#include <memory>
#include <stdexcept>

#include <gtest/gtest.h>

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim::test {
namespace {

TEST(Counted, CountsMovedFromObjectsUntilTheyAreDestroyed) {
  const LiveCount live;
  {
    Counted first(7);
    const Counted second(std::move(first));
    EXPECT_EQ(second.value(), 7);
    EXPECT_EQ(live(), 2);
  }
  EXPECT_EQ(live(), 0);
}

TEST(RunTogether, RunsAllThreadsAtOnceAndRethrows) {
  std::latch all_running(3);
  const auto body = [&](int index) {
    all_running.arrive_and_wait();
    if (index == 2) throw std::runtime_error("from the last thread");
  };
  EXPECT_THROW(run_together(3, body), std::runtime_error);
}

TEST(FailingAllocation, FailsEachFormOfNewInTurn) {
  struct alignas(256) Aligned {};
  for (std::size_t ordinal = 1; ordinal <= 5; ++ordinal) {
    std::size_t succeeded = 0;
    const bool fired = fail_allocation(ordinal, [&] {
      const auto plain = std::make_unique<int>();
      ++succeeded;
      const auto array = std::make_unique<int[]>(3);
      ++succeeded;
      const auto aligned = std::make_unique<Aligned>();
      ++succeeded;
      const std::unique_ptr<int> quiet(new (std::nothrow) int);
      if (quiet) ++succeeded;
    });
    EXPECT_EQ(fired, ordinal <= 4);
    EXPECT_EQ(succeeded, ordinal - 1);
  }
}

}  // namespace
}  // namespace stressprim::test
