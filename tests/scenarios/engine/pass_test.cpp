#include <atomic>
#include <functional>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <stressprim/core/detail/platform.hpp>

#include "pass_of.hpp"

namespace stressprim::engine {
namespace {

// Moves only when a workload spends time or waits for its turn.
class FakeClock final : public Clock {
 public:
  [[nodiscard]] Nanoseconds now() const override { return time_; }
  void wait_until(Nanoseconds time, bool) const override { time_ = std::max(time_, time); }
  void spend(Nanoseconds time) { time_ += time; }

 private:
  mutable Nanoseconds time_ = 1'000'000'000;
};

// One operation a millisecond for a second. Each takes 1 us, but number 100 stalls for 200 ms.
PassResult stalled_pass(double rate) {
  FakeClock clock;
  return pass_of(clock, {.duration = 1000 * millisecond, .rate = rate, .timed = true}, [&](auto& probe) {
    probe.loop([&](std::uint64_t i) {
      clock.spend(i == 100 ? 200 * millisecond : rate > 0 ? microsecond : millisecond);
      return Kind{0};
    });
  });
}

TEST(Pass, AStallUnderARateIsChargedToEveryOperationThatItDelayed) {
  results::Histogram expected;
  Nanoseconds free_at = 0;
  int delayed = 0;
  for (Nanoseconds i = 0; i < 1000; ++i) {
    delayed += free_at > i * millisecond ? 1 : 0;
    free_at = std::max(free_at, i * millisecond) + (i == 100 ? 200 * millisecond : microsecond);
    expected.record(free_at - i * millisecond);
  }
  ASSERT_EQ(delayed, 200);

  const PassResult result = stalled_pass(1000);
  EXPECT_EQ(result.latency.at(0), expected);
  EXPECT_EQ(result.operations, 1000U);
  EXPECT_EQ(result.turns_missed, 0U);
  EXPECT_DOUBLE_EQ(result.seconds, 1.0);
}

TEST(Pass, WithoutARateAStallIsChargedOnce) {
  results::Histogram expected;
  for (int i = 0; i < 800; ++i) expected.record(millisecond);
  expected.record(200 * millisecond);
  EXPECT_EQ(stalled_pass(0).latency.at(0), expected);
}

TEST(Pass, AStallAcrossTheDeadlineStillChargesItsBacklog) {
  FakeClock clock;
  const PassResult result = pass_of(clock, {.duration = 100 * millisecond, .rate = 1000}, [&](auto& probe) {
    probe.loop([&](std::uint64_t i) {
      clock.spend(i == 50 ? 5000 * millisecond : microsecond);
      return Kind{0};
    });
  });
  EXPECT_EQ(result.latency.at(0).count(), 100U);
  EXPECT_GT(result.seconds, 5.0);
}

TEST(Pass, ARateOutOfReachEndsAndCountsWhatWasMissed) {
  FakeClock clock;
  const PassResult result = pass_of(clock, {.duration = 100 * millisecond, .rate = 100'000}, [&](auto& probe) {
    probe.loop([&](std::uint64_t) {
      clock.spend(millisecond);
      return Kind{0};
    });
  });
  EXPECT_EQ(result.turns_taken + result.turns_missed, 10'000U);
  EXPECT_NEAR(static_cast<double>(result.operations) / result.seconds, 1000, 1);
}

TEST(Pass, SetUpAndResetsAreNotMeasured) {
  FakeClock clock;
  const PassResult result = pass_of(clock, {.duration = 100 * millisecond}, [&](auto& probe) {
    clock.spend(500 * millisecond);
    while (probe.next_round([&] { clock.spend(9 * millisecond); })) {
      probe.repeat(1000, [&](std::uint64_t) {
        clock.spend(microsecond);
        return Kind{0};
      });
    }
  });
  EXPECT_EQ(result.operations, 11'000U);
  EXPECT_DOUBLE_EQ(result.seconds, 0.011);
}

TEST(Pass, ARoundReusesThePagesOfTheLastOne) {
  if (stressprim::detail::checking_build) GTEST_SKIP() << "a sanitizer has its own allocator";
  const auto page_faults = [] {
    rusage usage{};
    ::getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  FakeClock clock;
  long in_last_round = -1;
  pass_of(clock, {.duration = 4 * millisecond}, [&](auto& probe) {
    std::vector<std::vector<char>> blocks;
    blocks.reserve(100);
    while (probe.next_round([&] { blocks.clear(); })) {
      const long before = page_faults();
      probe.repeat(100, [&](std::uint64_t) {
        blocks.emplace_back(40'000, 'x');
        clock.spend(10 * microsecond);
        return Kind{0};
      });
      in_last_round = page_faults() - before;
    }
  });
  EXPECT_GE(in_last_round, 0);
  EXPECT_LT(in_last_round, 100);  // of about 1,000 pages
}

TEST(Pass, ASingleRoundIsNeverCutShort) {
  FakeClock clock;
  const PassResult result = pass_of(clock, {.duration = millisecond}, [&](auto& probe) {
    while (probe.single_round()) {
      probe.repeat(12'345, [&](std::uint64_t) {
        clock.spend(millisecond);
        return Kind{0};
      });
    }
  });
  EXPECT_EQ(result.operations, 12'345U);
  EXPECT_DOUBLE_EQ(result.seconds, 12.345);
}

// google/benchmark#2080: ten threads at one a second are ten a second.
TEST(Pass, ThroughputIsOverAllWorkers) {
  class ClockOfEachThread final : public Clock {
   public:
    static Nanoseconds& time() {
      thread_local Nanoseconds own = 0;
      return own;
    }
    [[nodiscard]] Nanoseconds now() const override { return time(); }
  };
  const PassResult result = pass_of(ClockOfEachThread(), {.workers = 10, .duration = 1}, [&](auto& probe) {
    ClockOfEachThread::time() = 1;
    while (probe.single_round()) {
      probe.repeat(5, [&](std::uint64_t) {
        ClockOfEachThread::time() += 1000 * millisecond;
        return Kind{0};
      });
    }
  });
  EXPECT_DOUBLE_EQ(static_cast<double>(result.operations) / result.seconds, 10);
}

TEST(Pass, EveryWorkerGetsATurnAndEveryOperationIsCounted) {
  std::atomic<std::uint64_t> made = 0;
  const PassOptions options{.workers = 64, .duration = millisecond, .oversubscribed = true};
  const PassResult result = pass_of(machine_clock(), options, [&](auto& probe) {
    probe.count("made", probe.loop([&](std::uint64_t) {
      ++made;
      return Kind{0};
    }));
  });
  EXPECT_EQ(result.operations, made);
  EXPECT_EQ(result.counters.at("made"), static_cast<double>(made));
  EXPECT_GT(*std::min_element(result.worker_operations.begin(), result.worker_operations.end()), 0U);
}

TEST(Pass, AViolationReleasesWorkersThatWaitForItsRound) {
  const auto work = [](auto& probe) {
    while (probe.next_round({})) require(probe.worker() != 1, "broken");
  };
  EXPECT_THROW(pass_of(machine_clock(), {.workers = 3, .duration = 1000 * millisecond}, work), Violation);
}

}  // namespace
}  // namespace stressprim::engine
