#include <set>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/state_vector/detail/generator.hpp>

#include "support/declaring_less.hpp"

namespace stressprim::state_vector::detail {
namespace {

using ModelStep = std::pair<check::Call, check::Result>;

bool allows(const std::vector<ModelStep>& steps) {
  Model::State state;
  for (const auto& [call, result] : steps) {
    if (!Model::step(state, call, result)) return false;
  }
  return true;
}

const ModelStep starts{{.op = Model::get_or_create}, {.status = Model::creator_started}};
const ModelStep makes_five{{.op = Model::finish_creation, .value = 5}, {.value = 5}};
const ModelStep refuses{{.op = Model::finish_creation, .mode = Model::fails}, {.status = Model::absent}};
const ModelStep runs_out{{.op = Model::finish_creation, .value = 5}, {.status = check::out_of_memory}};
const ModelStep erases{{.op = Model::erase}, {}};
const ModelStep gets_five{{.op = Model::get}, {.value = 5}};
const ModelStep gets_nothing{{.op = Model::get}, {.status = Model::absent}};

ModelStep snapshot_on(std::int64_t thread) { return {{.op = Model::snapshot}, {.other = thread}}; }

TEST(StateVectorModel, OneCreatorRunsAtATimeAndOnlyForAnAbsentId) {
  EXPECT_TRUE(allows({starts, gets_nothing, refuses, starts, runs_out, starts, makes_five, gets_five}));
  EXPECT_FALSE(allows({starts, starts}));
  EXPECT_FALSE(allows({starts, makes_five, starts}));
  EXPECT_FALSE(allows({starts, gets_five}));
  EXPECT_FALSE(allows({starts, makes_five, gets_nothing}));
}

TEST(StateVectorModel, AWaiterDoesNotShareAFailure) {
  EXPECT_FALSE(allows({starts, refuses, {{.op = Model::get_or_create}, {.status = Model::absent}}}));
}

TEST(StateVectorModel, OnlyAnOlderSnapshotMaySeeAnErasedValue) {
  EXPECT_TRUE(allows({starts, makes_five, erases, gets_five, gets_nothing}));
  EXPECT_TRUE(allows({starts, makes_five, erases, snapshot_on(1), gets_five}));
  EXPECT_FALSE(allows({starts, makes_five, erases, snapshot_on(0), gets_five}));
  EXPECT_FALSE(allows({starts, makes_five, erases, {{.op = Model::index}, {.value = 5}}}));
  EXPECT_FALSE(allows({starts, makes_five, erases, erases}));
}

// The operations and creator modes that some hundreds of programs use.
std::pair<std::set<int>, std::set<int>> generated_with(check::Features features) {
  std::pair<std::set<int>, std::set<int>> seen;
  engine::Random random(1);
  for (int round = 0; round < 500; ++round) {
    check::Program program{.threads = {{}, {}}};
    GeneratedModel::generate(program, {.features = features}, random);
    for (const auto& calls : program.threads) {
      for (const check::Call& call : calls) {
        seen.first.insert(call.op);
        seen.second.insert(call.mode);
      }
    }
  }
  return seen;
}

TEST(StateVectorModel, ProgramsUseAllThatIsDeclaredAndNothingElse) {
  const auto [basic_ops, basic_modes] = generated_with(0);
  EXPECT_EQ(basic_ops, (std::set<int>{Model::snapshot, Model::get_or_create, Model::get}));
  EXPECT_EQ(basic_modes, (std::set<int>{Model::succeeds, Model::fails, Model::throws, Model::slow}));
  const auto [ops, modes] = generated_with(~check::Features{0});
  EXPECT_EQ(ops.size(), 7U);
  EXPECT_EQ(modes.size(), 7U);
}

TEST(StateVectorModel, DeclaringLessAllowsMore) {
  test::expect_declaring_less_allows_more<GeneratedModel>([](check::Call call, const check::Result& result) {
    const bool creates = std::exchange(call.op, Model::finish_creation) == Model::get_or_create;
    return creates && result.status == Model::creator_started ? std::optional(call) : std::nullopt;
  });
}

}  // namespace
}  // namespace stressprim::state_vector::detail
