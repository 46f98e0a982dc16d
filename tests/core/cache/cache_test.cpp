// What `Cache` offers beyond the contract suite, and the faults of the original that only its own interface can show.
#include <atomic>
#include <latch>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/core/cache.hpp>

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim {
namespace {

using test::Counted;
using test::LiveCount;
using CountedCache = Cache<int, Counted>;

CountedCache::Guard put(CountedCache& cache, int key) {
  return std::move(*cache.get_or_create(key, [key] { return Counted(key); }));
}

TEST(Cache, HoldsAThousandAndTwentyFourByDefault) { EXPECT_EQ(CountedCache().capacity(), 1024U); }

TEST(Cache, RefusesANegativeCapacity) {
  EXPECT_THROW(CountedCache(-1), std::invalid_argument);
  CountedCache cache(3);
  EXPECT_EQ(cache.set_capacity(-1).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(cache.set_capacity_lazily(-1).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(cache.capacity(), 3U);
}

TEST(Cache, TakesMoveOnlyKeysAndImmovableValues) {
  const LiveCount live;
  {
    Cache<Counted, std::atomic<std::int64_t>> cache;
    const auto create = [](const Counted& key) { return std::atomic<std::int64_t>(key.value() * 2); };
    EXPECT_EQ(**cache.get_or_create(Counted(4), create), 8);
    EXPECT_EQ(*cache.get(Counted(4)), 8);
  }
  EXPECT_EQ(live(), 0);
}

TEST(Cache, TellsKeysWithOneHashApart) {
  struct OneHash {
    std::size_t operator()(int) const { return 1; }
  };
  Cache<int, int, ExactLru, OneHash> cache(20);
  for (int key = 0; key < 30; ++key) EXPECT_EQ(**cache.get_or_create(key, [key] { return -key; }), -key);
  for (int key = 0; key < 10; ++key) EXPECT_FALSE(cache.get(key));
  for (int key = 10; key < 30; ++key) EXPECT_EQ(*cache.get(key), -key);
}

TEST(Cache, PassesOnTheCreatorsOwnError) {
  for (const int capacity : {0, 1}) {
    CountedCache cache(capacity);
    const auto result = cache.get_or_create(1, []() -> Expected<Counted> { return failure("no device"); });
    EXPECT_EQ(result.error(), (Error{ErrorCode::failed, "no device"}));
  }
}

TEST(Cache, ACreatorThatAsksForItsOwnKeyGetsAnErrorAndGetFindsNothing) {
  CountedCache cache;
  const auto outer = cache.get_or_create(1, [&] {
    EXPECT_EQ(cache.get_or_create(1, [] { return Counted(0); }).error().code, ErrorCode::recursive);
    EXPECT_FALSE(cache.get(1));
    return Counted(1);
  });
  EXPECT_EQ((*outer)->value(), 1);
}

TEST(Cache, GuardsAndHandlesKeepAValueThroughEviction) {
  const LiveCount live;
  CountedCache::Handle handle;
  {
    CountedCache cache(3);
    const auto from_miss = put(cache, 1);
    handle = put(cache, 2).handle();
    put(cache, 3);
    CountedCache::Guard from_hit;
    from_hit = cache.get(3);
    EXPECT_TRUE(cache.set_capacity(0));
    EXPECT_EQ(cache.size(), 0U);
    EXPECT_EQ(from_miss->value(), 1);
    EXPECT_EQ(from_hit->value(), 3);
  }
  EXPECT_EQ(CountedCache::Handle(handle)->value(), 2);
  EXPECT_EQ(live(), 1);
  handle = {};
  EXPECT_EQ(live(), 0);
}

TEST(Cache, ShrinkingDestroysWhatIsNotInUse) {
  const LiveCount live;
  CountedCache cache(100);
  for (int key = 0; key < 105; ++key) put(cache, key);
  EXPECT_TRUE(cache.set_capacity(10));
  EXPECT_EQ(live(), 10);
}

TEST(Cache, NeitherASlowCreatorNorItsWaiterHoldsEvictedValuesBack) {
  const LiveCount live;
  CountedCache cache(8);
  std::thread waiter;
  const auto slow = cache.get_or_create(-1, [&] {
    waiter = std::thread([&] { EXPECT_EQ(cache.get(-1)->value(), 0); });
    // The waiter has a guard for a moment, and may be preempted in it.
    int key = 0;
    while (key < 5000 || (live() > 100 && key < 5'000'000)) put(cache, key++);
    EXPECT_LE(live(), 100);
    return Counted(0);
  });
  waiter.join();
}

TEST(Cache, EveryAllocationMayFailWhileTheTableGrows) {
  const LiveCount live;
  CountedCache cache(100);
  for (int key = 0; key < 40; ++key) {
    for (std::size_t nth = 1; test::fail_allocation(nth, [&] { put(cache, key); }); ++nth) {
      ASSERT_FALSE(cache.get(key));
      ASSERT_EQ(live(), key);
    }
    ASSERT_EQ(cache.size(), key + 1U);
  }
  for (int key = 0; key < 40; ++key) EXPECT_EQ(cache.get(key)->value(), key);
}

TEST(Cache, AHitAllocatesNothing) {
  CountedCache cache;
  put(cache, 1);
  const std::size_t before = test::allocation_count();
  put(cache, 1);
  const std::size_t after = test::allocation_count();
  EXPECT_EQ(after, before);
}

TEST(Cache, ReadersMissNothingWhileTheTableGrows) {
  constexpr int keys = 5000;
  CountedCache cache(keys);
  std::atomic<int> inserted{0};
  test::run_together(3, [&](int thread) {
    for (int turn = 0; inserted < keys; ++turn) {
      if (thread == 0) {
        put(cache, turn);
        inserted = turn + 1;
      } else if (const int present = inserted; present > 0) {
        ASSERT_TRUE(cache.get(turn % present));
      }
    }
  });
}

using ViewCache = Cache<std::string_view, std::string>;

TEST(Cache, AKeyMayBorrowItsCallersMemoryUntilTheHookRebindsIt) {
  std::atomic<int> rebound{0};
  std::atomic<int> created{0};
  ViewCache cache(4, {.rebind_key = [&](std::string_view& key, const std::string& value) {
                    key = value;
                    ++rebound;
                  }});
  test::run_together(4, [&](int thread) {
    for (int turn = 0; turn < 500; ++turn) {
      std::string name(40, static_cast<char>('a' + turn % 6));
      const auto result = cache.get_or_create(name, [&]() -> Expected<std::string> {
        if ((turn + thread) % 5 == 0) return failure("not this time");
        ++created;
        return name;
      });
      ASSERT_TRUE(!result || **result == name);
      name.assign(name.size(), '?');
    }
  });
  EXPECT_EQ(rebound, created);
  int found = 0;
  for (char letter = 'a'; letter < 'g'; ++letter) found += cache.get(std::string(40, letter)) ? 1 : 0;
  EXPECT_EQ(found, 4);
}

TEST(Cache, ShutdownDestroysOnlyEntriesWhoseKeysAreSafe) {
  // Pointers to what is leaked on purpose, so that a leak checker sees it as kept.
  static std::vector<const Counted*>& leaked = *new std::vector<const Counted*>;
  for (const bool exiting : {false, true}) {
    const LiveCount live;
    bool decided = false;
    {
      CountedCache cache(
          4, {.is_shutting_down = [&] { return decided; }, .safe_to_destroy = [](int key) { return key % 2 == 0; }});
      for (int key = 0; key < 4; ++key) leaked.push_back(&*put(cache, key));
      decided = exiting;
    }
    EXPECT_EQ(live(), exiting ? 2 : 0);
  }
}

TEST(Cache, ADestructorMayInsertEvenWhileTheCacheIsDestroyed) {
  using Owner = std::shared_ptr<void>;
  int destroyed = 0;
  {
    Cache<int, Owner> cache(2);
    for (int key = 0; key < 100; ++key) {
      const auto farewell = [&, key](void*) {
        ++destroyed;
        EXPECT_TRUE(cache.get_or_create(-key - 1, [] { return Owner(); }));
      };
      EXPECT_TRUE(cache.get_or_create(key, [&] { return Owner(nullptr, farewell); }));
    }
  }
  EXPECT_EQ(destroyed, 100);
}

// The reader is stopped in the middle of a hit, as it compares keys.
TEST(Cache, AStalledReaderHoldsUpNeitherWritersNorOtherCaches) {
  struct Stalling {
    bool operator()(int one, int other) const {
      if (std::latch* const now = std::exchange(*gate, nullptr)) {
        now[0].count_down();
        now[1].wait();
      }
      return one == other;
    }
    std::latch** gate;
  };
  std::latch steps[] = {std::latch(1), std::latch(1)};
  std::latch* gate = nullptr;
  using StallingCache = Cache<int, int, NearlyLru, std::hash<int>, Stalling>;
  StallingCache cache(2, {}, {}, Stalling{&gate});
  StallingCache other(2, {}, {}, Stalling{&gate});
  ASSERT_TRUE(cache.get_or_create(1, [] { return 1; }));
  gate = steps;
  std::thread reader([&] { EXPECT_EQ(*cache.get(1), 1); });
  steps[0].wait();
  for (int key = 2; key < 50; ++key) {
    EXPECT_TRUE(cache.get_or_create(key, [] { return 0; }));
    EXPECT_TRUE(other.get_or_create(key, [] { return 0; }));
  }
  EXPECT_TRUE(cache.set_capacity(0));
  steps[1].count_down();
  reader.join();
}

TEST(Cache, ACreationThatIsInvalidatedServesItsCallerAndIsNotKept) {
  for (const bool fails : {false, true}) {
    Cache<int, int> cache(4);
    const auto outer = cache.get_or_create(1, [&]() -> Expected<int> {
      EXPECT_TRUE(cache.invalidate(1));
      EXPECT_EQ(**cache.get_or_create(1, [] { return 20; }), 20);
      return fails ? failure("no") : Expected<int>(10);
    });
    EXPECT_EQ(outer ? **outer : 0, fails ? 0 : 10);
    EXPECT_EQ(*cache.get(1), 20);
    EXPECT_EQ(cache.size(), 1U);
  }
}

TEST(Cache, AnInvalidatedValueOutlivesItsHandlesAndFewOthersLinger) {
  const LiveCount live;
  CountedCache cache(1000);
  const CountedCache::Handle kept = put(cache, 0).handle();
  EXPECT_FALSE(cache.invalidate(1));
  for (int turn = 0; turn < 500; ++turn) {
    ASSERT_TRUE(cache.invalidate(0));
    EXPECT_EQ(cache.size(), 0U);
    put(cache, 0);
    ASSERT_LE(live(), 18);
  }
  EXPECT_EQ(kept->value(), 0);
  EXPECT_TRUE(cache.set_capacity(1000));
  EXPECT_EQ(live(), 2);
}

}  // namespace
}  // namespace stressprim
