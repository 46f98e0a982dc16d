// Nothing slow stands in a reader's way, or holds back memory.
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/core/lazy_config.hpp>

#include "core/lazy_config/values.hpp"
#include "support/counted.hpp"
#include "support/threads.hpp"

namespace stressprim::test {
namespace {

// The caller is in the middle of something for as long as `action` takes.
void on_another_thread(const auto& action) { std::thread(action).join(); }

TEST(LazyConfigConcurrency, ASlowFunctionBlocksNoReader) {
  LazyConfig config("1");
  const LazyConfig same("1");
  ASSERT_TRUE(config.apply<int>([&](int& value) {
    value = 2;
    on_another_thread([&] {
      EXPECT_EQ(*config.get<int>().value(), 1);
      EXPECT_EQ(LazyConfig(config).text().value(), "1");
      EXPECT_TRUE(config == same && !config.empty());
    });
  }));
  EXPECT_EQ(config.text().value(), "2");
}

TEST(LazyConfigConcurrency, ASlowParseBlocksNoWriterAndHoldsBackNothing) {
  const LiveCount live;
  LazyConfig config("slow");
  Hooked::on_parse = [&] {
    on_another_thread([&] {
      for (int change = 0; change < 1000; ++change) config = LazyConfig::of(Counted(change));
    });
    EXPECT_LE(live(), 64);
  };
  EXPECT_EQ(config.get<Hooked>().error().code, ErrorCode::wrong_type);
  Hooked::on_parse = nullptr;
  EXPECT_EQ(config.text().value(), "999");
}

TEST(LazyConfigConcurrency, TextThatIsPrintedLateIsNotCachedForALaterValue) {
  LazyConfig config = LazyConfig::of(Hooked{});
  Hooked::on_print = [&] { on_another_thread([&] { config = LazyConfig::of(2); }); };
  EXPECT_EQ(config.text().value(), "hooked");
  Hooked::on_print = nullptr;
  EXPECT_EQ(config.text().value(), "2");
}

TEST(LazyConfigConcurrency, RacingFirstReadsAllGetTheSameValue) {
  constexpr int threads = 4;
  const LiveCount live;
  for (int round = 0; round < 50; ++round) {
    const LazyConfig config("7");
    std::vector<std::shared_ptr<const Counted>> seen(threads);
    run_together(threads, [&](int thread) { seen[thread] = config.get<Counted>().value(); });
    for (const auto& value : seen) EXPECT_EQ(value, seen.front());
    EXPECT_EQ(live(), 1);
  }
}

// Without the acquire in `empty`, ThreadSanitizer reports a race on `note`.
TEST(LazyConfigConcurrency, WhoeverFindsItFilledSeesWhatCameBefore) {
  LazyConfig config;
  int note = 0;
  std::thread writer([&] {
    note = 7;
    config = LazyConfig("1");
  });
  while (config.empty()) std::this_thread::yield();
  EXPECT_EQ(note, 7);
  writer.join();
}

}  // namespace
}  // namespace stressprim::test
