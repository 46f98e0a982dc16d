#include <set>

#include <gtest/gtest.h>

#include <stressprim/scenarios/interner/model.hpp>

#include "support/declaring_less.hpp"

namespace stressprim::interner::detail {
namespace {

constexpr check::Call get_as_2{.op = op_get, .key = slot_of(type_a, 1), .value = 2};
constexpr check::Call get_as_4{.op = op_get, .key = slot_of(type_a, 1), .value = 4};

Model::State with_a_registered(check::Features features = single_flight) {
  return Model::initial({.features = features, .settings = {1, 0, 0, 0}});
}

bool allows(Model::State state, const check::Call& call, const check::Result& result) {
  return Model::step(state, call, result);
}

TEST(InternerModel, AKeyKeepsItsFirstObject) {
  Model::State state = with_a_registered();
  EXPECT_FALSE(allows(state, get_as_2, {found, 4}));
  ASSERT_TRUE(Model::step(state, get_as_2, {created, 2}));
  EXPECT_TRUE(allows(state, get_as_4, {found, 2}));
  EXPECT_FALSE(allows(state, get_as_4, {found, 6}));
  EXPECT_FALSE(allows(state, get_as_4, {created, 4}));
  EXPECT_FALSE(allows(state, get_as_4, {refused}));
}

TEST(InternerModel, ASpareObjectBreaksOnlySingleFlight) {
  for (const check::Features features : {check::Features{0}, check::Features{single_flight}}) {
    Model::State state = with_a_registered(features);
    ASSERT_TRUE(Model::step(state, get_as_2, {created, 2}));
    EXPECT_EQ(allows(state, get_as_4, {found_after_building, 2}), features == 0);
  }
}

TEST(InternerModel, FailuresChangeNothing) {
  Model::State state = with_a_registered();
  check::Call throwing = get_as_2;
  throwing.mode = throws;
  EXPECT_FALSE(allows(state, throwing, {created, 2}));
  EXPECT_FALSE(allows(state, get_as_2, {creation_failed}));
  EXPECT_TRUE(Model::step(state, throwing, {creation_failed}));
  EXPECT_TRUE(Model::step(state, get_as_2, {check::out_of_memory}));
  EXPECT_TRUE(state == with_a_registered());
}

TEST(InternerModel, TypesMustBeRegisteredAndSingletonsOnlyOnce) {
  Model::State state = Model::initial({});
  EXPECT_FALSE(allows(state, get_as_2, {created, 2}));
  EXPECT_TRUE(allows(state, get_as_2, {refused}));
  const check::Call registration{.op = op_register_singleton, .key = slot_of(type_s), .value = 2};
  const check::Call lookup{.op = op_singleton, .key = slot_of(type_s)};
  EXPECT_TRUE(allows(state, lookup, {refused}));
  ASSERT_TRUE(Model::step(state, registration, {created, 2}));
  EXPECT_FALSE(allows(state, lookup, {refused}));
  EXPECT_FALSE(allows(state, registration, {created, 2}));
}

// The operations and behaviours in the threads of many programs.
std::pair<std::set<int>, std::set<int>> generated(check::Features features) {
  const auto contract = check::contract<Model>();
  engine::Random random(1);
  std::set<int> operations;
  std::set<int> behaviours;
  for (int round = 0; round < 500; ++round) {
    check::Program program;
    contract->generate(program, {.threads = 3, .small = round % 2 == 0, .features = features}, random);
    for (const auto& calls : program.threads) {
      for (const check::Call& call : calls) {
        operations.insert(call.op);
        behaviours.insert(call.mode);
        EXPECT_TRUE(call.mode != nests || call.other < call.key);
      }
    }
  }
  return {operations, behaviours};
}

TEST(InternerModel, ProgramsUseAllThatIsDeclaredAndNothingElse) {
  EXPECT_EQ(generated(0), std::pair(std::set<int>{op_get, op_fill}, std::set<int>{plain, slow}));
  const auto [operations, behaviours] = generated(~check::Features{0});
  EXPECT_EQ(operations, (std::set<int>{op_register_type, op_get, op_get_initialised, op_register_singleton,
                                       op_singleton, op_fill}));
  EXPECT_EQ(behaviours, (std::set<int>{plain, slow, throws, refuses, nests, recurses, outlasts}));
}

TEST(InternerModel, DeclaringLessAllowsMore) { test::expect_declaring_less_allows_more<Model>(); }

}  // namespace
}  // namespace stressprim::interner::detail
