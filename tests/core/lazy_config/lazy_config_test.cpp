// What LazyConfig offers beyond the contract that it shares with the other implementations.
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/core/lazy_config.hpp>

#include "core/lazy_config/values.hpp"
#include "support/counted.hpp"
#include "support/failing_allocation.hpp"

namespace stressprim::test {
namespace {

const std::string four_rows = R"({ "rows": 4, "name": "wide" })";

void increment(Counted& value) { value = Counted(value.value() + 1); }

TEST(LazyConfig, ErrorsNameTheirCause) {
  const auto nothing = [](auto&) {};
  EXPECT_EQ(LazyConfig().apply<Tiling>(nothing).error().code, ErrorCode::empty);
  EXPECT_EQ(LazyConfig().get<Counted>().error().code, ErrorCode::empty);
  EXPECT_EQ(LazyConfig::of(Tiling{}).apply<Annotated>(nothing).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(LazyConfig::of(Tiling{}).read<Annotated>(nothing).error().code, ErrorCode::wrong_type);
  const Error missing_key = LazyConfig(R"({"rows":1})").get<Tiling>().error();
  EXPECT_EQ(missing_key.code, ErrorCode::conversion_failed);
  EXPECT_NE(missing_key.message.find("name"), std::string::npos);
}

TEST(LazyConfig, ReturnsWhatTheFunctionDoes) {
  LazyConfig config(four_rows);
  EXPECT_EQ(config.read<Tiling>(&Tiling::rows).value(), 4);
  EXPECT_EQ(config.read_text([](std::string_view text) { return text.size(); }).value(), four_rows.size());
  EXPECT_EQ(config.apply<Tiling>([](Tiling& tiling) { return ++tiling.rows; }).value(), 5);
  EXPECT_EQ(config.apply<Tiling>([](Tiling&) { return Expected<int>(failure("no")); }).error().message, "no");
  EXPECT_EQ(config.text().value(), R"({"name":"wide","rows":5})");
}

TEST(LazyConfig, OpaqueTextMovesIntoTheMemberForIt) {
  LazyConfig config("{rows = 4 : i32}");
  EXPECT_EQ(config.apply<Tiling>([](Tiling&) {}).error().code, ErrorCode::conversion_failed);
  ASSERT_TRUE(config.apply<Annotated>([](Annotated& value) { value.retries = 2; }));
  EXPECT_EQ(config.text().value(), R"({"opaque_metadata":"{rows = 4 : i32}","retries":2})");
}

TEST(LazyConfig, NestingHasALimitThatBracketsInStringsDoNotCountTowards) {
  const auto nested = [](std::size_t depth) { return LazyConfig(std::string(depth, '[') + std::string(depth, ']')); };
  EXPECT_TRUE(nested(100).get<nlohmann::json>());
  EXPECT_NE(nested(101).get<nlohmann::json>().error().message.find("limit of 100"), std::string::npos);
  EXPECT_FALSE(nested(1'000'000).get<nlohmann::json>());
  EXPECT_TRUE(LazyConfig(R"("\")" + std::string(200, '[') + '"').get<std::string>());
}

TEST(LazyConfig, AValueThatCannotBePrintedGivesAnErrorAndEqualsOnlyItsCopies) {
  const Tiling not_utf8{1, "\xff"};
  const LazyConfig config = LazyConfig::of(not_utf8);
  EXPECT_EQ(config.text().error().code, ErrorCode::conversion_failed);
  EXPECT_EQ(config_text(not_utf8).error(), config.text().error());
  EXPECT_TRUE(config == LazyConfig(config));
  EXPECT_FALSE(config == LazyConfig::of(not_utf8));
  EXPECT_FALSE(config == LazyConfig());
}

TEST(LazyConfig, CloningAValue) {
  const Tiling tiling{3, "narrow"};
  const Counted move_only(7);
  EXPECT_EQ(clone_config_value(&tiling).value()->name, "narrow");
  EXPECT_EQ(clone_config_value(&move_only).value()->value(), 7);
  EXPECT_EQ(clone_config_value<Tiling>(nullptr).value(), nullptr);
}

TEST(LazyConfig, ConstructorsCopyAndMove) {
  LazyConfig original(four_rows);
  const LazyConfig copy(original);
  const LazyConfig moved(std::move(original));
  EXPECT_TRUE(original.empty());  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(copy.text().value(), four_rows);
  EXPECT_EQ(moved.text().value(), four_rows);
}

TEST(LazyConfig, AHandleOutlivesChangesAndTheConfig) {
  const LiveCount live;
  std::shared_ptr<const Counted> kept;
  {
    LazyConfig config("1");
    kept = config.get<Counted>().value();
    for (int change = 0; change < 200; ++change) ASSERT_TRUE(config.apply<Counted>(increment));
  }
  EXPECT_EQ(kept->value(), 1);
  EXPECT_EQ(live(), 1);
  kept.reset();
  EXPECT_EQ(live(), 0);
}

TEST(LazyConfig, OldVersionsDoNotPileUp) {
  const LiveCount live;
  LazyConfig config("0");
  for (int change = 0; change < 1000; ++change) {
    ASSERT_TRUE(config.apply<Counted>(increment));
    ASSERT_LE(live(), 64);
  }
}

TEST(LazyConfig, WhatAVisitorSeesSurvivesChanges) {
  LazyConfig config = LazyConfig::of(Counted(1'000'000'000'000'000'000));
  const auto change_often = [&] {
    for (int change = 0; change < 200; ++change) ASSERT_TRUE(config.apply<Counted>(increment));
  };
  const std::string before = config.text().value();
  EXPECT_TRUE(config.read_text([&](std::string_view text) {
    change_often();
    EXPECT_EQ(text, before);
  }));
  EXPECT_TRUE(config.read<Counted>([&](const Counted& value) {
    const auto seen = value.value();
    change_often();
    EXPECT_FALSE(LazyConfig(std::move(config)).empty());
    EXPECT_EQ(value.value(), seen);
  }));
}

TEST(LazyConfig, AFunctionThatChangesItsOwnConfigGetsAnError) {
  LazyConfig config("1");
  const auto again = [&](Counted&) { return config.apply<Counted>(increment); };
  EXPECT_EQ(config.apply<Counted>(again).error().code, ErrorCode::recursive);
  EXPECT_EQ(config.text().value(), "1");
  EXPECT_EQ(config.apply<Counted>([&](Counted&) { config = LazyConfig("5"); }).error().code, ErrorCode::recursive);
  EXPECT_EQ(config.text().value(), "5");
}

TEST(LazyConfig, AReadOfAnotherTypeDuringTheFirstApplyWins) {
  LazyConfig config("1");
  const auto read_as_int = [&](Counted& value) {
    increment(value);
    return config.get<int>();
  };
  EXPECT_EQ(config.apply<Counted>(read_as_int).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(*config.get<int>().value(), 1);
}

TEST(LazyConfig, AValueMayUseTheConfigAsItIsDestroyed) {
  LazyConfig config = LazyConfig::of(Hooked{});
  int applied = 0;
  Hooked::on_destroy = [&] { applied += config.apply<Counted>(increment) ? 1 : 0; };
  for (int change = 0; change < 100; ++change) config = LazyConfig("0");
  Hooked::on_destroy = nullptr;
  EXPECT_EQ(applied, 1);
}

TEST(LazyConfig, AFailedAllocationChangesNothing) {
  const std::vector<std::function<void(LazyConfig&, LazyConfig&)>> actions{
      [](LazyConfig& a, LazyConfig&) { static_cast<void>(a.apply<Counted>(increment)); },
      [](LazyConfig&, LazyConfig& b) { static_cast<void>(b.apply<Counted>(increment)); },
      [](LazyConfig&, LazyConfig& b) {
        // This result allocates whenever it is moved.
        static_cast<void>(b.apply<Counted>([](Counted& value) { return increment(value), std::deque<int>(); }));
      },
      [](LazyConfig& a, LazyConfig&) { static_cast<void>(a.read<Counted>([](const Counted&) {})); },
      [](LazyConfig& a, LazyConfig& b) { static_cast<void>(a == b); },
      [](LazyConfig& a, LazyConfig& b) { a = b; },
      [](LazyConfig& a, LazyConfig& b) { a = std::move(b); }};
  const LiveCount live;
  for (const auto& action : actions) {
    std::size_t ordinal = 1;
    for (;; ++ordinal) {
      LazyConfig a(" 1");
      LazyConfig b = LazyConfig::of(Counted(2));
      if (!fail_allocation(ordinal, [&] { action(a, b); })) break;
      EXPECT_EQ(a.text().value(), " 1");
      EXPECT_TRUE(a.get<int>()) << "the type was fixed";
      EXPECT_EQ(b.text().value(), "2");
    }
    EXPECT_GT(ordinal, 1U);
  }
  EXPECT_EQ(live(), 0);
}

TEST(LazyConfig, ANulByteDoesNotEndTheText) {
  using namespace std::string_literals;
  for (const std::string& text : {"1\0garbage"s, "1\0"s}) {
    const auto parsed = LazyConfig(text).get<int>();
    ASSERT_FALSE(parsed);
    EXPECT_EQ(parsed.error().code, ErrorCode::conversion_failed);
  }
  EXPECT_EQ(*LazyConfig(R"("a\u0000b")").get<std::string>().value(), "a\0b"s);
}

// Counts the destructors that run under the writers' lock, where `apply` is refused before it looks at the type.
class DestructorsUnderLock {
 public:
  explicit DestructorsUnderLock(LazyConfig& config) {
    Hooked::on_destroy = [this, &config] {
      ++destroyed;
      if (config.apply<Tiling>([](Tiling&) {}).error().code == ErrorCode::recursive) ++under_lock;
    };
  }
  ~DestructorsUnderLock() { Hooked::on_destroy = nullptr; }

  int destroyed = 0;
  int under_lock = 0;
};

TEST(LazyConfig, ApplyDestroysNoValueUnderItsLock) {
  LazyConfig config = LazyConfig::of(Hooked{});
  const DestructorsUnderLock count(config);
  for (int change = 0; change < 100; ++change) ASSERT_TRUE(config.apply<Hooked>([](Hooked&) {}));
  EXPECT_GT(count.destroyed, 100);
  EXPECT_EQ(count.under_lock, 0);
}

TEST(LazyConfig, AssignmentsWithinApplyDestroyNothingUntilItHasUnlocked) {
  constexpr int assignments = 200;
  const LiveCount live;
  LazyConfig config = LazyConfig::of(Counted(0));
  const auto result = config.apply<Counted>([&](Counted&) {
    const auto before = live();
    for (int change = 0; change < assignments; ++change) config = LazyConfig::of(Counted(change));
    EXPECT_EQ(live(), before + assignments);
  });
  EXPECT_EQ(result.error().code, ErrorCode::recursive);
  EXPECT_LE(live(), 64);
}

}  // namespace
}  // namespace stressprim::test
