// Runs the samples and compares the set of all their outcomes with what the standard allows.
#include <fstream>
#include <set>
#include <string>

#include <gtest/gtest.h>
#include <sys/sysinfo.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/narrative.hpp>
#include <stressprim/scenarios/explore/witness.hpp>

#include "sample_trial.hpp"

namespace stressprim::explore {
namespace {

struct Expectation {
  const char* sample;
  Outcomes outcomes;
  int schedules = 1500;
  unsigned limits = 0;  // that some schedule meets
};

void expect_outcomes(const std::vector<Expectation>& expectations, Switching switching = Switching::fastest) {
  for (const Expectation& expected : expectations) {
    SampleTrial trial(expected.sample);
    Outcomes seen;
    unsigned limits = 0;
    engine::Random random(1);
    drive(
        [&] {
          for (int count = 0; count < expected.schedules; ++count) {
            const Outcome& outcome = trial.draw(random);
            seen.insert(SampleTrial::text(outcome));
            limits |= outcome.limits;
          }
        },
        switching);
    EXPECT_EQ(seen, expected.outcomes) << expected.sample;
    // How often a timed wait reads the clock, and so whether time leaps far, depends on the standard library.
    if (std::string_view(expected.sample) == "short_timeout") limits &= ~Limit::long_wait;
    EXPECT_EQ(limits, expected.limits) << expected.sample;
  }
}

const Outcomes any_two{"00", "01", "10", "11"};

TEST(Litmus, MessagePassing) {
  const Outcomes ordered{"00", "01", "11"};
  expect_outcomes({{"mp_relaxed", any_two},
                   {"mp_release_only", any_two},
                   {"mp_acquire_only", any_two},
                   {"mp_one_fence", any_two},
                   {"mp_release_acquire", ordered},
                   {"mp_fences", ordered},
                   {"publish", {"0", "1"}},
                   {"publish_without_release", {"0", "data-race"}},
                   {"publish_without_acquire", {"0", "data-race"}}});
}

TEST(Litmus, StoreBuffering) {
  const Outcomes ordered{"01", "10", "11"};
  expect_outcomes({{"sb_relaxed", any_two},
                   {"sb_acq_rel", any_two},
                   {"sb_acquire_loads", any_two},
                   {"sb_one_fence", any_two},
                   {"sb_own_store_read_back", any_two},
                   {"mp_seq_cst_data", any_two},
                   {"sb_seq_cst", ordered},
                   {"sb_fences", ordered},
                   {"sb_fence_and_seq_cst", ordered},
                   {"sb_membarrier", ordered}});
}

TEST(Litmus, Coherence) {
  expect_outcomes({{"coherence", {"00", "01", "02", "11", "12", "22"}},
                   {"coherence_through_another_reader", {"1", "9"}},
                   {"additions", {"01", "10"}},
                   {"exchanges", {"01", "20"}},
                   {"sixteen_bytes", {"00", "11"}},
                   {"mixed_sizes", {"0", "1"}}});
}

TEST(Litmus, StoresTakeEffectOutOfOrder) {
  expect_outcomes({{"two_plus_two_writes", {"11", "12", "21", "22"}},
                   {"two_plus_two_seq_cst", {"12", "21", "22"}},
                   {"stale_failed_exchange", {"0", "1", "9"}}});
}

TEST(Litmus, ReleaseSequences) {
  expect_outcomes({{"release_sequence", {"1", "9"}}, {"release_sequence_broken", {"0", "1", "9"}}});
}

TEST(Litmus, IndependentReads) {
  expect_outcomes({{"iriw_acquire", any_two, 5000}, {"iriw_seq_cst", {"00", "01", "10"}, 5000}});
}

TEST(CorrectCode, Locks) {
  expect_outcomes({{"mutex", {"01", "10"}},
                   {"spin_lock", {"01", "10"}},
                   {"recursive_timed_mutex", {"01", "10"}, 1500, Limit::long_wait},
                   {"shared_mutex", any_two},
                   {"neighbouring_bytes", {""}}});
#ifdef STRESSPRIM_TEST_ABSEIL
  expect_outcomes({{"abseil", {"1"}}});
#endif
}

TEST(CorrectCode, Waiting) {
  expect_outcomes({{"condition_variable", {"1"}},
                   {"generous_timeout", {"1"}, 1500, Limit::long_wait},
                   {"short_timeout", {"0", "1"}},
                   {"spin_until_a_sleeper_wakes", {"1"}, 20, Limit::long_wait},
                   {"generous_timeout_beside_a_spinner", {"1"}, 1500, Limit::long_wait},
                   {"future", {"1"}},
                   {"atomic_wait", {"1"}},
                   {"atomic_wait_on_bool", {"1"}}});
}

TEST(CorrectCode, Lifetimes) {
  expect_outcomes({{"call_once", {"011", "101", "110"}},
                   {"local_static", {"11"}},
                   {"thread_local", {"11"}},
                   {"shared_exception", {"77"}},
                   {"shared_ptr", {"11"}},
                   {"pthread_key", {"11"}},
                   {"atomic_shared_ptr", {"0", "1"}}});
}

TEST(BrokenCode, Memory) {
  expect_outcomes({{"race", {"data-race"}},
                   {"race_in_memset", {"data-race"}},
                   {"race_under_shared_lock", {"data-race"}},
                   {"use_after_free", {"data-race", "use-after-free"}},
                   {"unfenced_hazard", {"", "1", "data-race", "use-after-free"}},
                   {"double_free", {"", "double-free"}},
                   {"overflow", {"heap-overflow"}},
                   {"leak", {"leak"}},
                   {"null_pointer", {"crash"}}});
}

TEST(BrokenCode, Progress) {
  expect_outcomes({{"lock_order", {"", "deadlock"}},
                   {"lost_wakeup", {"", "lost-wakeup"}},
                   {"wait_without_loop", {"0", "1"}},
                   {"endless_spin", {"livelock"}, 2},
                   {"endless_work", {"unfinished"}, 2}});
}

TEST(OwnThreads, StartAndEndInOrder) {
  expect_outcomes({{"join", {"1"}, 50},
                   {"join_too_late", {"data-race"}, 50},
                   {"stop_token", {"1"}, 300},
                   {"async", {"7"}, 300},
                   {"thread_destructors", {"11"}, 50},
                   {"pthread_exit", {"17"}, 50},
                   {"detached", {"1"}, 300},
                   {"most_threads", {"1"}, 3},
                   {"too_many_threads", {"refused"}, 1},
                   {"threads_in_turn", {"1"}, 3},
                   {"sleep_a_minute", {"1"}, 3, Limit::long_wait},
                   {"forgotten_join", {"crash"}, 3}});
}

TEST(OwnThreads, PosixSynchronisationOrdersThem) {
  expect_outcomes({{"semaphore", {"1"}, 100},
                   {"semaphore_never_posted", {"deadlock"}, 3},
                   {"barrier", {"111"}, 100},
                   {"posix_spin_lock", {"01", "10"}, 100}});
}

TEST(RareSchedules, AThreadMayRunForLongWhileOthersStandStill) {
  const Outcomes either{"0", "1"};
  expect_outcomes({{"long_call", either, 100},
                   {"very_long_call", either, 50},
                   {"spin_runs_out", either},
                   {"yields_run_out", either}});
}

TEST(RareSchedules, NoGenerousTimeoutExpiresAndThatIsNoted) {
  expect_outcomes(
      {{"many_short_sleeps", {"0"}, 1500, Limit::long_wait}, {"polled_deadline", {"0"}, 1500, Limit::long_wait}});
  SampleTrial trial("watchdog");
  drive([&] { EXPECT_EQ(SampleTrial::text(trial.follow({.conditions = {.ignored_yields = 1 << 16}}, false)), "0"); });
}

TEST(RareSchedules, ALoadMayBeVeryStale) {
  expect_outcomes({{"old_store", {"", "0", "1"}, 5000},
                   {"stale_after_idling", {"", "0", "1"}},
                   {"very_old_store", {"", "0", "1"}, 300, Limit::old_store}});
}

TEST(RareSchedules, TheSystemMayDoAsItPleases) {
  expect_outcomes({{"older_block", {"0", "1"}, 100}, {"preempted_between_clock_reads", {"0", "1"}, 200}});
  if (::get_nprocs() > 1) expect_outcomes({{"migration", {"0", "1"}, 100}});
}

TEST(System, LocksGiveTheErrorsThatPosixPromises) {
  expect_outcomes({{"error_checking_mutex", {"111"}, 2},
                   {"relocked_rwlock", {"11"}, 2},
                   {"relocked_mutex", {"deadlock"}, 2},
                   {"recursive_mutex_not_held", {"bad-unlock"}, 2},
                   {"second_read_before_writer", {""}},
                   {"second_read_behind_writer", {"", "deadlock"}}});
}

TEST(System, AFutexMayWakeForNoReason) {
  expect_outcomes({{"futex_in_loop", {"1"}}, {"futex_without_loop", {"0", "1"}}});
}

TEST(System, CodeDoesNotKnowThatItIsInstrumented) { expect_outcomes({{"weaker_in_production", {"", "data-race"}}}); }

TEST(System, AnnotationsAreBelievedAndNoted) {
  expect_outcomes({{"annotated_order", {"", "1"}, 100, Limit::annotation},
                   {"annotated_read", {"0", "1"}, 100, Limit::annotation},
                   {"annotated_read_and_another", {"data-race"}, 100, Limit::annotation},
                   {"annotated_race", {""}, 100, Limit::annotation}});
}

TEST(System, WhatCannotBeSeenIsNeitherPassedNorBlamed) {
  expect_outcomes({{"mmap", {"refused"}, 2}});
#ifdef __x86_64__
  expect_outcomes({{"lock_by_xchg", {"refused"}, 100},
                   {"lock_by_bts", {"refused"}, 100},
                   {"unlock_by_mov", {"refused"}, 100},
                   {"static_unlock_by_mov", {"refused"}, 100},
                   {"mfence", {"refused"}, 2},
                   {"harmless_assembly", {"1"}, 2}});
#endif
}

TEST(Switching, ThroughTheKernelGivesTheSameOutcomes) {
  expect_outcomes({{"sb_relaxed", any_two, 100},
                   {"thread_local", {"11"}, 10},
                   {"shared_exception", {"77"}, 10},
                   {"lock_order", {"", "deadlock"}, 50},
                   {"null_pointer", {"crash"}, 3},
                   {"thread_destructors", {"11"}, 10},
                   {"pthread_exit", {"17"}, 10}},
                  Switching::through_kernel);
}

TEST(Schedules, RepeatExactlyFromTheirText) {
  for (const char* sample :
       {"iriw_acquire", "short_timeout", "call_once", "unfenced_hazard", "lost_wakeup", "long_call", "spin_runs_out",
        "futex_without_loop", "older_block", "stop_token", "detached", "preempted_between_clock_reads"}) {
    SampleTrial trial(sample);
    engine::Random random(2);
    drive([&] {
      for (int count = 0; count < 100; ++count) {
        const Outcome first = trial.draw(random);
        const std::string result = SampleTrial::text(first);
        const Outcome& second = trial.follow(decode_schedule(encode(first.schedule)));
        EXPECT_EQ(second.hash, first.hash) << sample;
        EXPECT_EQ(SampleTrial::text(second), result) << sample;
      }
    });
  }
}

TEST(Schedules, DamagedTextIsRefused) {
  for (const char* text :
       {"", "reuse", "fenced reuse", "reuse fenced 0.1", "reuse fenced 999.1>0", "reuse fenced 0.1?1",
        "reuse fenced slices", "reuse fenced steps=1", "reuse fenced yields=-1"}) {
    EXPECT_THROW(decode_schedule(text), engine::BadInput) << text;
  }
}

std::string source_of(const results::Step& step) {
  std::ifstream file(step.file);
  std::string line;
  for (int number = 0; number < step.line; ++number) std::getline(file, line);
  return line;
}

TEST(Narrative, PointsAtBothAccessesOfARace) {
  SampleTrial trial("publish_without_release");
  std::vector<results::Step> steps;
  drive([&] { steps = narrate(trial.follow({}), trial.symbols(), {}); });
  ASSERT_EQ(steps.size(), 4U);
  EXPECT_EQ(steps[0].what, "write 4 bytes of samples::litmus::plain  <-- writes");
  EXPECT_TRUE(source_of(steps[0]).ends_with("plain = 1;"));
  EXPECT_EQ(steps[1].what, "store 1 to samples::litmus::y (relaxed)");
  EXPECT_TRUE(source_of(steps[1]).ends_with("y.store(1, store);"));
  EXPECT_EQ(steps[3].thread, 1);
  EXPECT_NE(source_of(steps[3]).find("? plain : 0"), std::string::npos);
}

TEST(Narrative, SaysWhoWaitsForWhom) {
  SampleTrial trial("lock_order");
  std::string message;
  drive([&] { message = trial.follow(decode_schedule("reuse fenced 0.2>1")).fault.message; });
  EXPECT_EQ(message, "thread 0 waits for a lock held by thread 1; thread 1 waits for a lock held by thread 0");
}

}  // namespace
}  // namespace stressprim::explore
