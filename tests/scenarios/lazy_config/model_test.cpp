// The model must reject what the contract forbids, and allow what it leaves open.
#include <cstdint>

#include <gtest/gtest.h>

#include <stressprim/scenarios/check/linearizability.hpp>
#include <stressprim/scenarios/lazy_config/model.hpp>

#include "support/declaring_less.hpp"

namespace stressprim::lazy_config {

using namespace detail;

namespace {

constexpr std::int64_t config_a = 0;
constexpr std::int64_t config_b = 1;

check::Result showing(Style style, std::int64_t number, Status status = status_ok) {
  return {.status = status, .value = number, .other = static_cast<std::int64_t>(style)};
}

// A history in which both configs start with the number 1.
class Story {
 public:
  Story(Style a, Style b, check::Features features = ~0U) {
    history_.config = {features, {static_cast<int>(a), static_cast<int>(b), 1, note_type}};
  }

  // A call that overlaps no earlier one.
  Story& then(const check::Call& call, const check::Result& result = {}) {
    history_.events.push_back({.call = call, .result = result, .called = now_ + 2, .returned = now_ + 3});
    now_ += 10;
    return *this;
  }

  // A call on two configs by `thread`, which lasts from the start to the present.
  Story& meanwhile(std::uint32_t thread, Op op, std::int64_t target, bool answer = false) {
    const check::Result result{.value = answer ? 1 : 0, .other = thread};
    const std::uint64_t start = thread == 0 ? 0 : 4;
    history_.events.push_back(
        {{.op = op, .key = target, .other = 1 - target}, result, start, now_ + start + 1, thread});
    history_.events.push_back(
        {{.op = op_source, .key = 1 - target, .mode = op}, result, start + 1, now_ + start, thread});
    now_ += 10;
    return *this;
  }

  bool allowed() {
    const auto contract = check::contract<Model>();
    return check::Checker(*contract).check(history_) == check::Verdict::linearizable;
  }

 private:
  check::History history_;
  std::uint64_t now_ = 10;
};

const check::Call text_of_a{.op = op_read_text, .key = config_a};
const check::Call text_of_b{.op = op_read_text, .key = config_b};
const check::Call set_a_to_7{.op = op_apply, .value = 7, .mode = set_number, .other = note_type};
const check::Call count_in_a{.op = op_read, .other = count_type};
const check::Result refused{.status = status_error};

TEST(LazyConfigModel, AnApplyDropsTheTextAndFixesTheType) {
  const Story applied = Story(Style::supplied, Style::none).then(set_a_to_7, showing(Style::printed, 1));
  EXPECT_TRUE(Story(applied).then(text_of_a, showing(Style::printed, 7)).then(count_in_a, refused).allowed());
  EXPECT_FALSE(Story(applied).then(text_of_a, showing(Style::supplied, 1)).allowed());
  EXPECT_FALSE(Story(applied).then(count_in_a, showing(Style::printed, 7)).allowed());
}

TEST(LazyConfigModel, AnApplyMayBeRefusedOnlyForACause) {
  EXPECT_FALSE(Story(Style::supplied, Style::none).then(set_a_to_7, refused).allowed());
  EXPECT_TRUE(Story(Style::none, Style::none).then(set_a_to_7, refused).allowed());
  EXPECT_FALSE(Story(Style::opaque, Style::none).then(set_a_to_7, refused).allowed());
  EXPECT_TRUE(Story(Style::opaque, Style::none, 0).then(set_a_to_7, refused).allowed());
}

TEST(LazyConfigModel, AFailedFunctionMayDropTheTextOnlyWithoutRollsBack) {
  for (const check::Features features : {check::Features{0}, check::Features{rolls_back}}) {
    Story story(Style::supplied, Style::none, features);
    story.then({.op = op_apply, .mode = decline, .other = note_type}, showing(Style::printed, 1, status_declined));
    EXPECT_EQ(story.then(text_of_a, showing(Style::printed, 1)).allowed(), features == 0);
  }
}

TEST(LazyConfigModel, EqualityMustMatchWhatEachConfigHeldAtSomeMoment) {
  EXPECT_TRUE(Story(Style::printed, Style::printed).meanwhile(0, op_equals, config_a, true).allowed());
  EXPECT_FALSE(Story(Style::printed, Style::printed).meanwhile(0, op_equals, config_a, false).allowed());
  EXPECT_FALSE(Story(Style::printed, Style::supplied).meanwhile(0, op_equals, config_a, true).allowed());
  const Story changed = Story(Style::printed, Style::printed).then(set_a_to_7, showing(Style::printed, 1));
  for (const bool answer : {false, true})
    EXPECT_TRUE(Story(changed).meanwhile(1, op_equals, config_a, answer).allowed());
}

TEST(LazyConfigModel, CrossedMovesMaySwapButNotDuplicate) {
  const auto end_with = [](const check::Result& in_a, const check::Result& in_b) {
    Story story(Style::supplied, Style::printed);
    story.meanwhile(0, op_move, config_a).meanwhile(1, op_move, config_b);
    return story.then(text_of_a, in_a).then(text_of_b, in_b).allowed();
  };
  EXPECT_TRUE(end_with(showing(Style::printed, 1), showing(Style::supplied, 1)));
  EXPECT_TRUE(end_with(showing(Style::none, 0), showing(Style::printed, 1)));
  EXPECT_FALSE(end_with(showing(Style::printed, 1), showing(Style::printed, 1)));
}

TEST(LazyConfigModel, DeclaringLessAllowsMore) { test::expect_declaring_less_allows_more<Model>(); }

}  // namespace
}  // namespace stressprim::lazy_config
