// The reuse of entries' memory.
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include <gtest/gtest.h>

#include <stressprim/core/cache.hpp>

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim {
namespace {

TEST(CacheSpares, AFullCacheReusesMemoryButNotThatOfAValueInUse) {
  struct alignas(256) Wide {
    test::Counted counted;
  };
  const test::LiveCount live;
  Cache<int, Wide> cache(64);
  const auto put = [&](int key) {
    return cache.get_or_create(key, [key] { return Wide{test::Counted(key)}; })->handle();
  };
  const auto kept = put(0);
  for (int key = 1; key < 1000; ++key) put(key);

  std::uintptr_t addresses = 0;
  const std::size_t before = test::allocation_count();
  for (int key = 1000; key < 2000; ++key) addresses |= reinterpret_cast<std::uintptr_t>(&*put(key));
  const std::size_t allocations = test::allocation_count() - before;

  EXPECT_LE(allocations, detail::reuses_entries ? 50U : 1000U);
  EXPECT_EQ(addresses % alignof(Wide), 0U);
  EXPECT_EQ(kept->counted.value(), 0);
  EXPECT_LE(live(), 64 + 32 + 1);
}

TEST(CacheSpares, AKeyThatCannotBeCopiedChangesNothing) {
  Cache<std::string, int> cache(4);
  for (int number = 0; number < 100; ++number) {
    const std::string key = std::string(40, 'k') + std::to_string(number);
    const auto put = [&] { static_cast<void>(cache.get_or_create(key, [&] { return number; })); };
    for (std::size_t nth = 1; test::fail_allocation(nth, put); ++nth) ASSERT_FALSE(cache.get(key));
    ASSERT_EQ(*cache.get(key), number);
  }
  EXPECT_EQ(cache.size(), 4U);
}

TEST(CacheSpares, NoBlockIsLostOrGivenToTwoThreads) {
  constexpr int threads = 3;
  std::array<detail::Retired, 30> blocks;
  std::array<detail::RetiredList, threads> held;
  for (std::size_t index = 0; index < blocks.size(); ++index) held.at(index % threads).push(&blocks.at(index));
  detail::SpinLock lock;
  detail::CacheSpares spares;
  test::run_together(threads, [&](int thread) {
    detail::RetiredList& mine = held.at(static_cast<std::size_t>(thread));
    for (int turn = 0; turn < 2000; ++turn) {
      if (turn % 7 == 0) mine = spares.restock(std::move(mine), lock);
      if (detail::Retired* block = spares.take(lock)) mine.push(block);
    }
  });
  while (detail::Retired* block = spares.take(lock)) held[0].push(block);
  for (detail::RetiredList& list : held) list.dispose_all([](detail::Retired* block) { ++block->retired_epoch; });
  EXPECT_TRUE(std::ranges::all_of(blocks, [](const detail::Retired& block) { return block.retired_epoch == 1; }));
}

}  // namespace
}  // namespace stressprim
