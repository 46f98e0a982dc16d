// The exhaustive search against what the standard allows, and against a plain depth-first search.
#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/graph_search.hpp>

#include "sample_trial.hpp"

namespace stressprim::explore {
namespace {

using samples::Recipe;

// Tries every pick and every choice, with no reduction and with the memory model of sampled schedules.
class DepthFirst final : public Scheduler {
 public:
  ActorId pick(const SchedulingPoint& at) override {
    std::vector<ActorId> actors;
    at.candidates.for_each([&](ActorId actor) { actors.push_back(actor); });
    // Before an actor's first step, letting another go first is the same as not having picked it.
    if (at.moment.turn == 1 && at.runnable.has(at.moment.actor)) return at.moment.actor;
    return actors[decide(static_cast<unsigned>(actors.size()))];
  }

  unsigned choose(Moment, Choice choice, unsigned alternatives) override {
    if (choice != Choice::spurious_event) return decide(alternatives);
    const unsigned chosen = spurious_events_ < most_spurious_events ? decide(alternatives) : 0;
    spurious_events_ += chosen != 0;
    return chosen;
  }

  // False after the last path.
  bool advance() {
    while (!path_.empty() && ++path_.back().first == path_.back().second) path_.pop_back();
    depth_ = spurious_events_ = 0;
    return !path_.empty();
  }

 private:
  unsigned decide(unsigned alternatives) {
    if (depth_ == path_.size()) path_.emplace_back(0, alternatives);
    return path_[depth_++].first;
  }

  std::vector<std::pair<unsigned, unsigned>> path_;
  unsigned depth_ = 0;
  unsigned spurious_events_ = 0;
};

Outcomes search_depth_first(SampleTrial& trial) {
  Outcomes seen;
  DepthFirst scheduler;
  drive([&] {
    do {
      seen.insert(SampleTrial::text(Runtime::instance().run(trial, {{{.reorders = true}}}, scheduler)));
    } while (scheduler.advance());
  });
  return seen;
}

struct Searched {
  Outcomes outcomes;
  int executions = 0;
  int runs = 0;
};

Searched search_graphs(SampleTrial& trial, Part part = {}) {
  Searched searched;
  const check::Program none;
  const auto look = [&](const GraphSearch::Run& run) {
    searched.runs += run.is_own;
    if (!run.is_own || (!run.witness && run.outcome.ending == Ending::redundant)) return true;
    searched.outcomes.insert(run.witness ? run.witness->fault.kind : SampleTrial::text(run.outcome));
    ++searched.executions;
    return true;
  };
  drive([&] { EXPECT_TRUE(GraphSearch(trial.judge(), none, {}, part).run(look, [&] { searched = {}; })); });
  return searched;
}

struct Mix {
  std::vector<Recipe::Kind> kinds;
  std::vector<std::memory_order> orders;
};

Recipe draw_recipe(const Mix& mix, std::uint64_t seed, std::size_t steps_in_all) {
  engine::Random random(seed);
  Recipe recipe{.threads = 2 + random.below(2)};
  std::array<std::size_t, 3> lengths{};
  for (std::size_t count = 0; count < steps_in_all; ++count) {
    const std::size_t thread = count % recipe.threads;
    recipe.steps[thread].at(lengths[thread]++) = {mix.kinds[random.below(mix.kinds.size())],
                                                  static_cast<int>(random.below(2)), 1 + static_cast<int>(count),
                                                  mix.orders[random.below(mix.orders.size())]};
  }
  return recipe;
}

// ORACLE_PROGRAMS=2000 makes a longer test.
std::uint64_t programs(std::uint64_t usual) {
  const char* wanted = std::getenv("ORACLE_PROGRAMS");
  return wanted != nullptr ? std::strtoull(wanted, nullptr, 10) : usual;
}

// The depth-first search tries a loop only once, so it cannot tell of one that never ends.
template <class Compare>
void compare_on(const Mix& mix, std::size_t steps, std::uint64_t count, Compare compare) {
  for (std::uint64_t seed = 1; seed <= programs(count); ++seed) {
    SCOPED_TRACE(seed);
    Recipe recipe = draw_recipe(mix, seed, steps);
    SampleTrial looping(recipe);
    Outcomes reduced = search_graphs(looping).outcomes;
    recipe.gives_up = true;
    SampleTrial giving_up(recipe);
    Outcomes plain = search_depth_first(giving_up);
    if (plain.erase("void") != 0) reduced.erase("livelock");
    compare(reduced, plain);
  }
}

void expect_same(const Outcomes& reduced, const Outcomes& plain) { EXPECT_EQ(reduced, plain); }

const std::vector atomic_kinds{Recipe::load,
                               Recipe::load,
                               Recipe::store,
                               Recipe::store,
                               Recipe::add,
                               Recipe::exchange,
                               Recipe::compare_exchange,
                               Recipe::weak_exchange,
                               Recipe::fence,
                               Recipe::skip_if_zero};
const std::vector weak_orders{std::memory_order_relaxed, std::memory_order_relaxed, std::memory_order_acquire,
                              std::memory_order_release, std::memory_order_acq_rel};

TEST(Oracle, WeakOrders) { compare_on({atomic_kinds, weak_orders}, 7, 200, expect_same); }

TEST(Oracle, SequentialConsistency) { compare_on({atomic_kinds, {std::memory_order_seq_cst}}, 8, 200, expect_same); }

// Sampled schedules take the order of seq_cst operations to be that in which they ran, and so may miss an outcome.
TEST(Oracle, MixedOrders) {
  int equal = 0;
  compare_on(
      {atomic_kinds,
       {std::memory_order_relaxed, std::memory_order_acq_rel, std::memory_order_seq_cst, std::memory_order_seq_cst}},
      7, 200, [&](const Outcomes& reduced, const Outcomes& plain) {
        EXPECT_TRUE(std::ranges::includes(reduced, plain));
        equal += reduced == plain;
      });
  EXPECT_GE(equal, programs(200) * 97 / 100);
}

TEST(Oracle, LocksAndLoops) {
  compare_on({{Recipe::load, Recipe::store, Recipe::store, Recipe::add, Recipe::locked, Recipe::locked,
               Recipe::read_locked, Recipe::spin_locked, Recipe::spin_locked, Recipe::await},
              weak_orders},
             6, 100, expect_same);
}

TEST(Oracle, Waiting) {
  compare_on({{Recipe::load, Recipe::store, Recipe::locked, Recipe::wait, Recipe::signal, Recipe::signal, Recipe::post,
               Recipe::post, Recipe::take},
              {std::memory_order_seq_cst}},
             4, 100, [](Outcomes reduced, Outcomes plain) {
               // Which of the two it is called depends on the order of independent steps.
               for (Outcomes* outcomes : {&reduced, &plain}) {
                 if (outcomes->erase("lost-wakeup") != 0) outcomes->insert("deadlock");
               }
               EXPECT_EQ(reduced, plain);
             });
}

// Here a failed try may also be stale.
TEST(Oracle, TryingLocks) {
  compare_on(
      {{Recipe::load, Recipe::store, Recipe::locked, Recipe::try_locked}, weak_orders}, 5, 50,
      [](const Outcomes& reduced, const Outcomes& plain) { EXPECT_TRUE(std::ranges::includes(reduced, plain)); });
}

// A loop that counts its rounds is never cut short, so the same search of that is the oracle.
void compare_with_counted_rounds(std::size_t loops, std::uint64_t count) {
  const Mix mix{{Recipe::load, Recipe::load, Recipe::store, Recipe::exchange, Recipe::try_locked},
                {std::memory_order_relaxed, std::memory_order_acq_rel, std::memory_order_seq_cst}};
  for (std::uint64_t seed = 1; seed <= programs(count); ++seed) {
    SCOPED_TRACE(seed);
    engine::Random random(seed, 1);
    const auto draw = [&](Recipe::Kind kind, int location) {
      return Recipe::Step{kind, location, static_cast<int>(random.below(3)) + location, mix.orders[random.below(3)]};
    };
    Recipe recipe{.threads = loops + 1, .rounds = loops == 1 ? 4 : 2};
    auto& ordinary = recipe.steps[seed % recipe.threads];
    // Another loop's stores would keep `borrow` from ever coming round to the same value.
    constexpr std::array kinds{Recipe::beat, Recipe::blink, Recipe::poll, Recipe::borrow};
    for (auto& steps : recipe.steps) steps[0] = draw(kinds[random.below(loops == 1 ? 4 : 3)], 0);
    for (std::size_t index = 0; index < 5 - loops; ++index) ordinary[index] = draw(mix.kinds[random.below(5)], 0);
    ordinary[random.below(5 - loops)] = draw(Recipe::store, 1);
    SampleTrial looping(recipe);
    const Searched cut = search_graphs(looping);
    EXPECT_FALSE(cut.outcomes.contains("livelock"));
    recipe.gives_up = true;
    SampleTrial counting(recipe);
    for (const std::string& outcome : search_graphs(counting).outcomes)
      EXPECT_TRUE(outcome == "void" || cut.outcomes.contains(outcome)) << outcome;
  }
}

TEST(Oracle, ALoopThatWrites) { compare_with_counted_rounds(1, 100); }

TEST(Oracle, TwoLoopsThatWrite) { compare_with_counted_rounds(2, 12); }

TEST(Parts, ShareTheExecutionsOut) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    SampleTrial trial(draw_recipe({atomic_kinds, weak_orders}, seed, 8));
    const Searched whole = search_graphs(trial);
    Searched sum;
    for (std::uint64_t index = 0; index < 3; ++index) {
      Searched part = search_graphs(trial, {index, 3});
      sum.outcomes.merge(part.outcomes);
      sum.executions += part.executions;
    }
    EXPECT_EQ(sum.outcomes, whole.outcomes);
    EXPECT_EQ(sum.executions, whole.executions);
  }
}

void expect_all(std::initializer_list<std::pair<const char*, Outcomes>> expectations) {
  for (const auto& [sample, outcomes] : expectations) {
    SampleTrial trial(sample);
    try {
      EXPECT_EQ(search_graphs(trial).outcomes, outcomes) << sample;
    } catch (const engine::Unsupported& error) {
      EXPECT_EQ(Outcomes{"refused"}, outcomes) << sample << ": " << error.what();
    }
  }
}

TEST(EveryOutcome, OfTheMemoryModel) {
  const Outcomes any{"00", "01", "10", "11"};
  const Outcomes not_both_missed{"01", "10", "11"};
  expect_all({{"mp_relaxed", any},
              {"mp_fences", {"00", "01", "11"}},
              {"sb_acq_rel", any},
              {"sb_one_fence", any},
              {"sb_own_store_read_back", any},
              {"sb_fences", not_both_missed},
              {"sb_fence_and_seq_cst", not_both_missed},
              {"sb_asymmetric_fences", not_both_missed},
              {"iriw_acquire", any},
              {"iriw_seq_cst", {"00", "01", "10"}},
              {"two_plus_two_writes", {"11", "12", "21", "22"}},
              {"two_plus_two_seq_cst", {"12", "21", "22"}},
              {"stale_failed_exchange", {"0", "1", "9"}},
              {"release_sequence", {"1", "9"}},
              {"sixteen_bytes", {"00", "11"}},
              {"mixed_sizes", {"0", "1"}},
              {"publish_without_acquire", {"0", "data-race"}}});
}

TEST(EveryOutcome, OfCorrectCode) {
  expect_all({{"mutex", {"01", "10"}},
              {"spin_lock", {"01", "10"}},
              {"recursive_timed_mutex", {"01", "10"}},
              {"condition_variable", {"1"}},
              {"generous_timeout", {"1"}},
              {"short_timeout", {"0", "1"}},
              {"spin_until_a_sleeper_wakes", {"1"}},
              {"generous_timeout_beside_a_spinner", {"1"}},
              {"future", {"1"}},
              {"atomic_wait", {"1"}},
              {"call_once", {"011", "101", "110"}},
              {"local_static", {"11"}},
              {"thread_local", {"11"}},

              {"shared_ptr", {"11"}},
              {"join", {"1"}},
              {"stop_token", {"1"}},
              {"async", {"7"}},
              {"detached", {"1"}},
              {"sleep_a_minute", {"1"}},
              {"semaphore", {"1"}},
              {"barrier", {"111"}},
              {"posix_spin_lock", {"01", "10"}},
              {"futex_in_loop", {"1"}}});
#ifdef STRESSPRIM_TEST_ABSEIL
  expect_all({{"abseil", {"1"}}});
#endif
}

TEST(EveryOutcome, OfBrokenCode) {
  expect_all({{"race_under_shared_lock", {"data-race"}},
              {"double_free", {"", "double-free"}},
              {"lock_order", {"", "deadlock"}},
              {"lost_wakeup", {"", "lost-wakeup"}},
              {"wait_without_loop", {"0", "1"}},
              {"futex_without_loop", {"0", "1"}},
              {"endless_spin", {"livelock"}},
              {"endless_work", {"refused"}},
              {"spin_runs_out", {"0", "1"}},
              {"yields_run_out", {"0", "1"}},
              {"semaphore_never_posted", {"deadlock"}}});
}

TEST(Reduction, ALockMakesOnlyTheOrdersOfItsHolders) {
  for (const Recipe::Kind kind : {Recipe::locked, Recipe::spin_locked}) {
    Recipe recipe{.threads = 3};
    for (auto& steps : recipe.steps) steps[0].kind = steps[1].kind = kind;
    SampleTrial trial(recipe);
    const Searched searched = search_graphs(trial);
    EXPECT_EQ(searched.outcomes.size(), 90U);
    EXPECT_EQ(searched.executions, 90) << kind;
    EXPECT_LT(searched.runs, 900) << kind;
  }
}

}  // namespace
}  // namespace stressprim::explore
