#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/engine/suggest.hpp>

namespace stressprim::engine {
namespace {

TEST(Quantities, NumbersTakeSuffixes) {
  EXPECT_EQ(parse_integer("1.1k", 0, 1e9), 1100);
  EXPECT_EQ(parse_integer(" 64Ki ", 0, 1e9), 65536);
  EXPECT_EQ(parse_integer("1e6", 0, 1e9), 1'000'000);
  EXPECT_EQ(parse_number("0.99", 0, 2), 0.99);
  for (const char* bad : {"", "k", "1.5", "-1", "2G", "nan", "inf", "1m", "12x", "1e999"}) {
    EXPECT_THROW(parse_integer(bad, 0, 1e9), BadInput) << bad;
  }
}

TEST(Quantities, DurationsNeedAUnitAndRoundTrip) {
  EXPECT_EQ(parse_duration("1.5s"), 1'500'000'000);
  EXPECT_EQ(parse_duration("250 µs"), 250'000);
  for (const char* text : {"2h", "90m", "30s", "1500ms", "7us", "1001ns"}) {
    EXPECT_EQ(duration_to_string(parse_duration(text)), text);
  }
  for (const char* bad : {"100", "0s", "-1s", "s", "1e30s", "5 days"})
    EXPECT_THROW(parse_duration(bad), BadInput) << bad;
}

TEST(Suggestions, NameTheNearestOnlyIfItIsNear) {
  const auto message = [](const char* name) {
    return std::string(unknown_name("primitive", name, {"cache", "spsc-queue"}).what());
  };
  for (const char* typed : {"cahce", "CACHE", "cach"})
    EXPECT_NE(message(typed).find("mean 'cache'"), std::string::npos);
  for (const char* typed : {"queue", "spsc_queue"})
    EXPECT_NE(message(typed).find("mean 'spsc-queue'"), std::string::npos);
  EXPECT_EQ(message("zzz"), "unknown primitive 'zzz'. The choices are: cache, spsc-queue");
}

}  // namespace
}  // namespace stressprim::engine
