#include <map>
#include <set>

#include <gtest/gtest.h>

#include <stressprim/scenarios/spsc_queue/model.hpp>

#include "support/declaring_less.hpp"

namespace stressprim::spsc_queue::detail {
namespace {

constexpr ValueSet two_and_five = only(2) | only(5);

bool model_allows(ValueSet items, Op op, const check::Result& result) { return Model::step(items, {.op = op}, result); }

TEST(QueueModel, PopMustGiveTheOldestItem) {
  EXPECT_TRUE(model_allows(two_and_five, op_pop, {.status = done, .value = 2}));
  EXPECT_FALSE(model_allows(two_and_five, op_pop, {.status = done, .value = 5}));
  EXPECT_FALSE(model_allows(two_and_five, op_pop, {.status = empty}));
  EXPECT_TRUE(model_allows(0, op_pop, {.status = empty}));
  EXPECT_FALSE(model_allows(0, op_pop, {.status = done, .value = 2}));
}

TEST(QueueModel, PopAllMustGiveEverything) {
  EXPECT_TRUE(model_allows(two_and_five, op_pop_all, {.status = done, .value = two_and_five}));
  EXPECT_FALSE(model_allows(two_and_five, op_pop_all, {.status = done, .value = only(2)}));
  EXPECT_EQ(Model::text({.op = op_pop_all}, {.status = done, .value = two_and_five}), "[2, 5]");
}

TEST(QueueModel, AFailedAllocationChangesNothing) {
  for (const Op op : {op_push, op_pop_all}) {
    ValueSet items = two_and_five;
    EXPECT_TRUE(Model::step(items, {.op = op, .value = 7}, {.status = check::out_of_memory}));
    EXPECT_EQ(items, two_and_five);
  }
}

TEST(QueueModel, ProgramsGiveEachRoleToOneThreadAndPushRisingValues) {
  const auto contract = check::contract<Model>();
  engine::Random random(1);
  for (std::size_t round = 0; round < 400; ++round) {
    check::Program program;
    contract->generate(program, {.threads = 1 + round % 8, .calls = 1 + round % 50, .features = ~0U}, random);
    std::map<std::int64_t, std::int64_t> last_pushed;
    const auto expect_rising = [&](const std::vector<check::Call>& calls) {
      EXPECT_LE(calls.size(), check::max_recorded_calls);
      for (const check::Call& call : calls) {
        if (call.op != op_push) continue;
        EXPECT_TRUE(is_value(call.value));
        EXPECT_GT(call.value, std::exchange(last_pushed[call.key], call.value));
      }
    };
    expect_rising(program.before);
    std::map<std::pair<std::int64_t, bool>, std::set<const void*>> holders;
    for (const auto& calls : program.threads) {
      expect_rising(calls);
      for (const check::Call& call : calls) holders[{call.key, call.op == op_push}].insert(&calls);
    }
    expect_rising(program.after);
    for (const auto& [role, threads] : holders) EXPECT_EQ(threads.size(), 1U);
  }
}

TEST(QueueModel, ProgramsUseOnlyWhatIsDeclared) {
  const auto contract = check::contract<Model>();
  engine::Random random(1);
  check::Program program;
  contract->generate(program, {.threads = 2, .calls = 50, .allocation_failure = true}, random);
  for (const auto& calls : program.threads) {
    for (const check::Call& call : calls) {
      EXPECT_TRUE(call.op == op_push || call.op == op_pop);
      EXPECT_EQ(call.failing_allocation, 0);
    }
  }
}

TEST(QueueModel, DeclaringLessAllowsMore) { test::expect_declaring_less_allows_more<Model>(); }

}  // namespace
}  // namespace stressprim::spsc_queue::detail
