#include <functional>

#include <gtest/gtest.h>

#include <stressprim/scenarios/check/stress/watchdog.hpp>

namespace stressprim::check {
namespace {

using namespace std::chrono_literals;

constexpr double sleeps = -1;

// Threads that each get the given share of a CPU, seen every 20 ms with a patience of 2 s.
bool hangs(std::vector<double> shares, std::chrono::milliseconds length) {
  Stall stall(2s);
  for (auto time = 0ms; time <= length; time += 20ms) {
    std::vector<ThreadSample> samples;
    for (const double share : shares) {
      samples.push_back(
          {share == sleeps, std::chrono::duration_cast<std::chrono::nanoseconds>(time * std::max(share, 0.0))});
    }
    stall.observe(20ms, samples);
  }
  return stall.is_hang();
}

TEST(Watchdog, SleepersAndSpinnersHangOnceThePatienceIsSpent) {
  EXPECT_FALSE(hangs({sleeps, sleeps}, 1900ms));
  EXPECT_TRUE(hangs({sleeps, sleeps}, 2s));
  EXPECT_FALSE(hangs({1, sleeps}, 1900ms));
  EXPECT_TRUE(hangs({1, sleeps}, 2s));
}

TEST(Watchdog, AThreadThatGetsNoCpuMayStillFreeTheOthers) {
  EXPECT_FALSE(hangs({sleeps, 0}, 60s));
  EXPECT_FALSE(hangs({1, 0}, 60s));
}

TEST(Watchdog, ABusyMachineOnlyDelaysTheVerdict) {
  EXPECT_FALSE(hangs({0.1, sleeps}, 9s));
  EXPECT_TRUE(hangs({0.1, sleeps}, 11s));
}

TEST(Watchdog, TimeInWhichTheProcessWasStoppedDoesNotCount) {
  Stall stall(2s);
  const std::vector<ThreadSample> asleep{{.asleep = true}};
  for (int look = 0; look < 3; ++look) stall.observe(1h, asleep);
  EXPECT_FALSE(stall.is_hang());
}

}  // namespace
}  // namespace stressprim::check
