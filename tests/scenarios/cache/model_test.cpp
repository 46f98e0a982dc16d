#include <gtest/gtest.h>

#include <stressprim/scenarios/cache/model.hpp>
#include <stressprim/scenarios/check/linearizability.hpp>

#include "support/declaring_less.hpp"

namespace stressprim::cache::detail {
namespace {

constexpr check::Features all_features = ~check::Features{0};

// Calls that follow one another.
class Story {
 public:
  explicit Story(std::int64_t capacity, check::Features features = all_features)
      : history_{.config = {.features = features, .settings = {capacity}}} {}

  Story& add(const check::Call& call, const check::Result& result = {}) {
    const std::uint64_t time = 2 * history_.events.size();
    history_.events.push_back({.call = call, .result = result, .called = time + 1, .returned = time + 2});
    return *this;
  }
  Story& start(int key, int value, int mode = 0) { return add({op_get_or_create, key, value, mode}, {creating}); }
  Story& make(int key, int value, int mode = 0) {
    return start(key, value, mode).add({op_finish, key, value, mode}, {done, value});
  }
  Story& fail(int key) {
    return start(key, 99, creator_fails).add({op_finish, key, 99, creator_fails}, {returned_error});
  }
  Story& finish(int key, int value) { return add({op_finish, key, value}, {done, value}); }
  Story& invalidate(int key) {
    history_.config.settings[1] = 1;
    return add({op_invalidate, key});
  }
  Story& finds(int key, int value) { return add({op_get, key}, {done, value}); }
  Story& lacks(int key) { return add({op_get, key}, {absent}); }
  Story& counts(int size) { return add({.op = op_size, .mode = alone}, {done, size}); }

  bool is_possible() const {
    const auto contract = check::contract<Model>();
    return check::Checker(*contract).check(history_) == check::Verdict::linearizable;
  }

 private:
  check::History history_;
};

TEST(CacheModel, EvictsAnyEntryButOnlyTheExcess) {
  EXPECT_FALSE(Story(2).make(0, 1).make(1, 3).lacks(0).is_possible());
  EXPECT_TRUE(Story(2).make(0, 1).make(1, 3).make(2, 5).lacks(1).finds(0, 1).is_possible());
  EXPECT_FALSE(Story(2).make(0, 1).make(1, 3).make(2, 5).lacks(1).lacks(0).is_possible());
  EXPECT_TRUE(Story(2, all_features & ~exact_capacity).make(0, 1).lacks(0).is_possible());
}

TEST(CacheModel, AnEvictionMayShowAfterTheCapacityHasRisen) {
  EXPECT_TRUE(Story(1).make(0, 1).make(1, 3).add({.op = op_set_capacity, .value = 4}).lacks(0).is_possible());
}

TEST(CacheModel, AKeyGivesOnlyItsOwnValues) {
  EXPECT_FALSE(Story(2).make(0, 1).finds(1, 1).is_possible());
  EXPECT_FALSE(Story(2, creators_may_fail).make(0, 1).finds(1, 1).is_possible());
  EXPECT_TRUE(Story(2, creators_may_fail).make(0, 1).make(0, 3).finds(0, 1).is_possible());
}

TEST(CacheModel, SingleFlightAllowsOneCreatorAndSharesItsResult) {
  EXPECT_FALSE(Story(1).start(0, 1).start(0, 3).is_possible());
  EXPECT_TRUE(Story(1, all_features & ~single_flight).start(0, 1).start(0, 3).is_possible());
  EXPECT_FALSE(Story(1).start(0, 1).lacks(0).is_possible());
  EXPECT_TRUE(Story(1).start(0, 1, creator_fails).add({op_get_or_create, 0, 3}, {returned_error}).is_possible());
  EXPECT_FALSE(Story(1).fail(0).add({op_get_or_create, 0, 3}, {returned_error}).is_possible());
}

TEST(CacheModel, AFailureEvictsOnlyWhereThatIsNotRuledOut) {
  EXPECT_FALSE(Story(1).make(0, 1).fail(1).lacks(0).is_possible());
  EXPECT_TRUE(Story(1, all_features & ~failure_keeps_entries).make(0, 1).fail(1).lacks(0).is_possible());
}

TEST(CacheModel, AnInsertionMadeAloneLeavesNoExcess) {
  EXPECT_FALSE(Story(1).make(0, 1).make(1, 3, alone).counts(2).is_possible());
  EXPECT_TRUE(Story(1).make(0, 1).make(1, 3, alone).counts(1).is_possible());
  EXPECT_FALSE(Story(1).make(0, 1).make(1, 3, alone).counts(0).is_possible());
}

TEST(CacheModel, NothingIsFoundAtCapacityZero) {
  EXPECT_TRUE(Story(0).start(0, 1).start(0, 3).is_possible());
  EXPECT_FALSE(Story(0).make(0, 1).finds(0, 1).is_possible());
}

TEST(CacheModel, ProgramsUseOnlyWhatIsDeclaredAndNestUpTheKeys) {
  const auto contract = check::contract<Model>();
  engine::Random random(1);
  for (int round = 0; round < 200; ++round) {
    const check::Features features = round % 2 == 0 ? 0 : all_features & ~detects_recursion;
    check::Program program;
    contract->generate(program, {.threads = 3, .calls = 20, .allocation_failure = true, .features = features}, random);
    for (const auto& calls : program.threads) {
      for (const check::Call& call : calls) {
        EXPECT_TRUE(!has_mode(call, creator_nests) || call.other > call.key);
        if (features != 0) continue;
        EXPECT_EQ(call.op, op_get_or_create);
        EXPECT_EQ(call.mode & ~(creator_pauses | reader_pauses), 0);
        EXPECT_EQ(call.failing_allocation, 0);
      }
    }
  }
}

TEST(CacheModel, AValueThatAWaiterHasCanBeFound) {
  EXPECT_FALSE(Story(1).start(0, 1).add({op_get_or_create, 0, 3}, {done, 1}).is_possible());
  EXPECT_FALSE(Story(1).start(0, 1).finds(0, 1).is_possible());
  const check::Call close{.op = op_set_capacity, .value = 0};
  EXPECT_TRUE(Story(1).start(0, 1).add(close).add({op_get_or_create, 0, 3}, {done, 1}).is_possible());
}

TEST(CacheModel, NothingFromBeforeAnInvalidationIsKept) {
  for (const check::Features features : {all_features, all_features & ~single_flight, invalidates}) {
    const auto interrupted = [&] { return Story(2, features).start(0, 1).invalidate(0); };
    EXPECT_FALSE(Story(2, features).make(0, 1).invalidate(0).finds(0, 1).is_possible());
    EXPECT_FALSE(interrupted().finds(0, 1).is_possible());
    EXPECT_FALSE(interrupted().finish(0, 1).finds(0, 1).is_possible());
    EXPECT_TRUE(interrupted().finish(0, 1).lacks(0).is_possible());
    EXPECT_TRUE(interrupted().make(0, 3).finish(0, 1).finds(0, 3).is_possible());
    EXPECT_FALSE(interrupted().make(0, 3).finish(0, 1).finds(0, 1).is_possible());
  }
}

TEST(CacheModel, AnInvalidationFreesItsPlaceAndNoOther) {
  EXPECT_FALSE(Story(2).make(0, 1).make(1, 3).invalidate(0).make(2, 5).lacks(1).is_possible());
  EXPECT_FALSE(Story(1).start(0, 1).invalidate(0).finish(0, 1).make(1, 3).lacks(1).is_possible());
}

TEST(CacheModel, AWaiterHasAValueEarlyOnlyIfThatIsThenInvalidated) {
  EXPECT_TRUE(Story(1).start(0, 1).finds(0, 1).invalidate(0).finish(0, 1).is_possible());
  EXPECT_FALSE(Story(1).start(0, 1).finds(0, 1).finish(0, 1).invalidate(0).is_possible());
}

TEST(CacheModel, ACacheMayShareAFailureWithoutDeclaringSingleFlight) {
  constexpr check::Features modest = all_features & ~single_flight;
  const check::Call waiter{op_get_or_create, 0, 3};
  EXPECT_TRUE(Story(1, modest).start(0, 1, creator_fails).add(waiter, {returned_error}).is_possible());
  EXPECT_FALSE(Story(1, modest).start(0, 1).add(waiter, {returned_error}).is_possible());
  EXPECT_FALSE(Story(1, modest).fail(0).add(waiter, {returned_error}).is_possible());
}

TEST(CacheModel, DeclaringLessAllowsMore) {
  test::expect_declaring_less_allows_more<Model>([](check::Call call, const check::Result& result) {
    const bool goes_on = std::exchange(call.op, op_finish) == op_get_or_create && result.status == creating;
    return goes_on ? std::optional(call) : std::nullopt;
  });
}

}  // namespace
}  // namespace stressprim::cache::detail
