#include <gtest/gtest.h>

#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/scenarios/engine/disturbances.hpp>

#include "simulated_machine.hpp"

namespace stressprim::engine {
namespace {

constexpr Nanoseconds step = 100 * microsecond;
constexpr double steps_a_second = 10'000;

void expect_reliable_speed(const PassResult& result, double speed, double tolerance = 0.01) {
  EXPECT_NEAR(static_cast<double>(result.operations) / result.seconds, speed, tolerance * speed);
  EXPECT_EQ(result.audit.throughput_doubt, "");
  EXPECT_FALSE(result.audit.take.worth_retaking);
}

void expect_undisturbed(const PassResult& result, double speed) {
  expect_reliable_speed(result, speed);
  EXPECT_EQ(result.audit.dropped_seconds, 0);
  EXPECT_EQ(result.audit.take.extended, 0);
  EXPECT_EQ(result.audit.latency_doubt, "");
}

template <class Op>
PassResult loop_on(SimulatedMachine& machine, const PassOptions& options, Op op) {
  return machine.pass(options, [&](auto& probe) {
    probe.loop([&](std::uint64_t i) {
      op(probe.worker(), i);
      return Kind{0};
    });
  });
}

PassResult steady_loop(SimulatedMachine& machine, const PassOptions& options = {}) {
  return loop_on(machine, options, [&](std::size_t, std::uint64_t) { machine.run(step); });
}

// Worker 0 sends an item each step, and sleeps for `stall` after every 400. Worker 1 takes `pop_time` over one.
PassResult stream(SimulatedMachine& machine, Nanoseconds pop_time, Nanoseconds stall = 0, PassOptions options = {}) {
  std::atomic<int> waiting = 0;
  return machine.pass(options, [&](auto& probe) {
    if (probe.worker() == 0) {
      for (int sent = 1; probe.next(0) != 0; ++sent) {
        machine.run(step);
        ++waiting;
        if (stall != 0 && sent % 400 == 0) machine.sleep(stall);
      }
      return;
    }
    probe.follow();
    std::uint64_t done = 0;
    while (std::size_t steps = probe.next(done)) {
      for (done = 0; steps != 0; --steps) {
        const bool found = waiting > 0;
        machine.run(found ? pop_time : step / 2);
        done += found ? 1 : 0;
        waiting -= found ? 1 : 0;
      }
    }
  });
}

TEST(Disturbance, LostTimeIsLeftOutAndMadeUpFor) {
  for (const Thief thief : {Thief::process, Thief::host}) {
    for (const bool counts_queueing : {true, false}) {
      SimulatedMachine machine(1, Theft{thief}, counts_queueing);
      const PassResult result = steady_loop(machine);
      expect_reliable_speed(result, steps_a_second);
      EXPECT_GE(result.operations, 1000U);
      EXPECT_NEAR(result.audit.dropped_seconds, 0.085, 0.005);
      EXPECT_EQ(result.audit.steal_seconds > 0, thief == Thief::host);
    }
  }
}

// The review reports no progress, so if it compared each loss with every other, the parent would take it for a hang.
TEST(Disturbance, ALongPassWithTensOfThousandsOfLossesIsReviewed) {
  SimulatedMachine machine(1, Theft{.length = 5 * millisecond, .period = 20 * millisecond});
  const auto op = [&](std::size_t, std::uint64_t) { machine.run(millisecond); };
  const PassResult result = loop_on(machine, {.duration = 600'000 * millisecond}, op);
  expect_reliable_speed(result, 1000);
  EXPECT_GT(result.audit.dropped_seconds, 200);
}

TEST(Disturbance, AWorkerThatRunsAloneMeanwhileDoesNotCount) {
  SimulatedMachine machine(2, Theft{.worker = 1});
  const PassResult result = loop_on(machine, {.timed = true}, [&](std::size_t worker, std::uint64_t) {
    machine.run(worker == 0 && machine.theft_is_on() ? step / 2 : step);  // nobody contends
  });
  expect_reliable_speed(result, 2 * steps_a_second);
  EXPECT_EQ(result.audit.latency_doubt, "");
  EXPECT_EQ(result.latency.at(0).min(), step);
  EXPECT_EQ(result.latency.at(0).max(), step);
  EXPECT_GT(result.latency.at(0).count(), 1600U);
}

TEST(Disturbance, WaitingForAWorkerThatLostItsCpuIsNoStall) {
  SimulatedMachine machine(2, Theft{.worker = 1});
  const PassResult result = loop_on(machine, {.timed = true}, [&](std::size_t worker, std::uint64_t) {
    while (worker == 0 && machine.theft_is_on()) machine.sleep(step);  // the other holds a lock
    machine.run(step);
  });
  expect_reliable_speed(result, 2 * steps_a_second);
  EXPECT_EQ(result.audit.latency_doubt, "");
  EXPECT_EQ(result.latency.at(0).max(), step);
}

TEST(Disturbance, AConsumerThatCatchesUpIsNotFaster) {
  for (const std::size_t worker : {0, 1}) {
    SimulatedMachine machine(2, Theft{.worker = worker});
    expect_reliable_speed(stream(machine, step / 3), steps_a_second, 0.02);
  }
}

TEST(Disturbance, AConsumerThatNeverKeepsUpIsStillMeasured) {
  SimulatedMachine machine(2, Theft{.worker = 1});
  expect_reliable_speed(stream(machine, 2 * step), steps_a_second / 2, 0.02);
}

TEST(Disturbance, UnderARateTheBacklogIsLeftOutToo) {
  SimulatedMachine machine(1, Theft{});
  const PassResult result = steady_loop(machine, {.rate = 2500});
  expect_reliable_speed(result, 2500);
  EXPECT_EQ(result.audit.latency_doubt, "");
  EXPECT_EQ(result.latency.at(0).max(), step);
  EXPECT_GT(result.latency.at(0).count(), 200U);
  EXPECT_EQ(result.turns_missed, 0U);
}

TEST(Disturbance, SoIsABacklogThatOutlastsItsRound) {
  SimulatedMachine machine(1, Theft{});
  const PassResult result = machine.pass({.rate = 2500}, [&](auto& probe) {
    while (probe.next_round({})) {
      probe.repeat(10, [&](std::uint64_t) {
        machine.run(step);
        return Kind{0};
      });
    }
  });
  expect_reliable_speed(result, 2500);
  EXPECT_EQ(result.latency.at(0).max(), step);
}

TEST(Disturbance, WholeRoundsAreLeftOut) {
  SimulatedMachine machine(2, Theft{.worker = 1});
  const PassResult result = machine.pass({.timed = true}, [&](auto& probe) {
    while (probe.next_round({})) {
      probe.repeat(70, [&](std::uint64_t) {
        machine.run(probe.worker() == 0 && machine.theft_is_on() ? step / 2 : step);
        return Kind{0};
      });
      machine.meet();
    }
  });
  expect_reliable_speed(result, 2 * steps_a_second, 1e-6);
  EXPECT_EQ(result.latency.at(0).count() % 140, 0U);
  EXPECT_EQ(result.latency.at(0).min(), result.latency.at(0).max());
}

TEST(Disturbance, TooLittleUndisturbedTimeIsADoubtWithItsCause) {
  for (const auto& [thief, cause] : {std::pair{Thief::process, results::others_took_cpus},
                                     {Thief::host, results::host_took_cpus},
                                     {Thief::unseen_host, results::host_took_cpus}}) {
    SimulatedMachine machine(2, Theft{thief, 1, 0, 3 * millisecond, 4 * millisecond});
    const PassResult result = steady_loop(machine, {.timed = true});
    EXPECT_EQ(result.audit.throughput_doubt, cause);
    EXPECT_EQ(result.audit.latency_doubt, cause);
    EXPECT_TRUE(result.audit.take.worth_retaking);
    EXPECT_LE(result.audit.take.extended, 200 * millisecond);
    EXPECT_EQ(result.latency.at(0).count(), result.operations);
  }
}

TEST(Disturbance, ALossAsThePassEndsDoesNotEmptyItsLatencies) {
  for (Nanoseconds first = 2 * millisecond; first < 3 * millisecond; first += step) {
    SimulatedMachine machine(2, Theft{.worker = 1, .first = first, .length = 3 * step});
    const PassResult result = machine.pass({.duration = 2 * millisecond, .timed = true}, [&](auto& probe) {
      if (probe.worker() == 0) {
        probe.loop([&](std::uint64_t) {
          machine.run(15 * step);
          return Kind{0};
        });
        return;
      }
      probe.follow();
      while (probe.next(0) != 0) machine.run(step);
    });
    EXPECT_GT(result.latency.at(0).count(), 0U) << first;
  }
}

TEST(Disturbance, ARoundThatCannotBeDividedIsADoubt) {
  SimulatedMachine machine(1, Theft{});
  const PassResult result = machine.pass({}, [&](auto& probe) {
    while (probe.single_round()) machine.run(500 * millisecond), probe.next(1);
  });
  EXPECT_EQ(result.audit.throughput_doubt, results::others_took_cpus);
}

TEST(Disturbance, OperationsThatAreAllLongAreNoStalls) {
  SimulatedMachine machine(1, Theft{});
  const PassResult result =
      loop_on(machine, {.duration = millisecond}, [&](std::size_t, std::uint64_t) { machine.run(50 * millisecond); });
  EXPECT_TRUE(result.audit.take.worth_retaking);
}

TEST(OwnDelay, SleepingAndWakingAreCharged) {
  SimulatedMachine machine(2, std::nullopt);
  const PassResult result =
      loop_on(machine, {}, [&](std::size_t, std::uint64_t) { machine.sleep(85 * microsecond, 15 * microsecond); });
  expect_undisturbed(result, 2 * steps_a_second);
}

TEST(OwnDelay, AStallIsChargedWhetherItSleepsOrComputes) {
  for (const bool sleeps : {true, false}) {
    SimulatedMachine machine(1, std::nullopt);
    const PassResult result = loop_on(machine, {.timed = true}, [&](std::size_t, std::uint64_t i) {
      if (i != 300) return machine.run(step);
      sleeps ? machine.sleep(40 * millisecond) : machine.run(40 * millisecond);
    });
    expect_undisturbed(result, 0.6 * steps_a_second);
    EXPECT_EQ(result.latency.at(0).max(), 40 * millisecond);
  }
}

TEST(OwnDelay, WaitingForTheImplementationsOwnThreadIsCharged) {
  SimulatedMachine machine(1, Theft{Thief::helper});
  expect_undisturbed(steady_loop(machine), 0.6 * steps_a_second);
}

TEST(OwnDelay, AStallIsChargedInFullWhereverADisturbanceFalls) {
  for (Nanoseconds first = 0; first < 100 * millisecond; first += 10 * millisecond) {
    SimulatedMachine machine(1, Theft{.first = first});
    const PassResult result = loop_on(machine, {.duration = 600 * millisecond}, [&](std::size_t, std::uint64_t i) {
      machine.run(i % 300 == 150 ? 30 * millisecond + step : step);
    });
    const double speed = static_cast<double>(result.operations) / result.seconds;
    EXPECT_LT(speed, 1.03 * steps_a_second / 2);
    EXPECT_GT(speed, 0.92 * steps_a_second / 2);
  }
}

TEST(OwnDelay, AStallThatADisturbanceOverlapsIsKeptAndPutInDoubt) {
  SimulatedMachine machine(2, Theft{.worker = 1, .first = 45 * millisecond, .length = 25 * millisecond});
  const PassResult result = stream(machine, step / 10, 40 * millisecond, {.duration = 80 * millisecond});
  EXPECT_LT(static_cast<double>(result.operations) / result.seconds, 0.65 * steps_a_second);
  EXPECT_EQ(result.audit.throughput_doubt, results::others_took_cpus);
  EXPECT_FALSE(result.audit.take.worth_retaking) << "that would select the passes without a stall";
}

TEST(OwnDelay, ABriefDisturbanceHidesNoStallFromTheLatencies) {
  SimulatedMachine machine(2, Theft{.worker = 1, .first = 50 * millisecond, .length = 3 * step});
  const PassResult result = loop_on(machine, {.timed = true}, [&](std::size_t worker, std::uint64_t i) {
    worker == 0 && i == 300 ? machine.sleep(40 * millisecond) : machine.run(step);
  });
  expect_reliable_speed(result, 1.6 * steps_a_second);
  EXPECT_EQ(result.audit.latency_doubt, "");
  EXPECT_EQ(result.latency.at(0).max(), 40 * millisecond);
}

// Two workers on one CPU: one always runs, and the other gets what a theft leaves it.
TEST(OwnDelay, OversubscriptionIsChargedUnlessTheCpusWentElsewhere) {
  const Theft half{.worker = 1, .first = 0, .length = 4 * millisecond, .period = 8 * millisecond};
  SimulatedMachine sharing(2, half);
  expect_undisturbed(steady_loop(sharing, {.duration = 400 * millisecond, .oversubscribed = true, .shared_cpus = 1}),
                     1.5 * steps_a_second);
  SimulatedMachine robbed(2, half);
  EXPECT_EQ(steady_loop(robbed, {.oversubscribed = true, .shared_cpus = 2}).audit.throughput_doubt,
            results::others_took_cpus);
}

struct Retakes {
  std::uint64_t count;
  Nanoseconds time;
};

// Every take before number `clean` is disturbed throughout.
Retakes retakes_until(int clean, Nanoseconds duration, Nanoseconds set_up = 0) {
  class Stopwatch final : public Clock {
   public:
    [[nodiscard]] Nanoseconds now() const override { return time; }
    Nanoseconds time = 0;
  } clock;
  const std::uint64_t count = take_undisturbed(clock, duration, [&](Nanoseconds extension) {
    const Take take = clean-- > 0 ? Take{true, extension} : Take{};
    clock.time += set_up + duration + take.extended;
    return take;
  });
  return {count, clock.time};
}

TEST(Retakes, StopAtTheFirstUndisturbedOne) {
  EXPECT_EQ(retakes_until(0, millisecond).count, 0U);
  EXPECT_EQ(retakes_until(3, millisecond).count, 3U);
  EXPECT_EQ(retakes_until(1, millisecond, 5000 * millisecond).count, 1U);
}

TEST(Retakes, TakeBoundedTime) {
  EXPECT_EQ(retakes_until(1000, millisecond).time, 100 * millisecond);
  EXPECT_EQ(retakes_until(1000, 100 * millisecond).time, 400 * millisecond);
  EXPECT_LE(retakes_until(1000, millisecond, 5000 * millisecond).time, 4 * 5001 * millisecond);
}

TEST(Spans, JoinAndSubtract) {
  Spans spans;
  for (const Span span : {Span{50, 60}, {10, 20}, {30, 40}, {15, 35}, {70, 70}}) spans.add(span);
  EXPECT_EQ(spans.length(), 40);
  EXPECT_EQ(spans.overlap({35, 55}), 10);
  Spans holes;
  for (const Span span : {Span{0, 12}, {20, 22}, {39, 52}}) holes.add(span);
  EXPECT_EQ(spans.without(holes).length(), 33);
  EXPECT_EQ(spans.without(holes).overlap({20, 22}), 0);
  spans.add_all({{90, 95}, {55, 65}, {0, 12}});
  EXPECT_EQ(spans.length(), 60);
  EXPECT_EQ(spans.overlap({38, 92}), 19);
}

}  // namespace
}  // namespace stressprim::engine
