// Which entries go, and how many.
#include <algorithm>
#include <list>
#include <thread>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <stressprim/core/cache.hpp>

#include "support/threads.hpp"

namespace stressprim {
namespace {

template <class AnyCache>
bool misses(AnyCache& cache, int key) {
  bool created = false;
  const auto result = cache.get_or_create(key, [&] {
    created = true;
    return key;
  });
  EXPECT_EQ(**result, key);
  return created;
}

class ListLru {
 public:
  bool use(int key) {
    if (capacity == 0 || keys.remove(key) == 0) return false;
    keys.push_front(key);
    return true;
  }

  void insert(int key) {
    keys.push_front(key);
    trim();
  }

  void trim() { keys.resize(std::min(keys.size(), capacity)); }

  std::size_t capacity = 4;
  std::list<int> keys;
};

TEST(CacheEviction, ExactLruBehavesAsAList) {
  EXPECT_TRUE(rc::check([] {
    Cache<int, int, ExactLru> cache(4);
    ListLru model;
    for (int steps = *rc::gen::inRange(0, 200); steps > 0; --steps) {
      const int action = *rc::gen::resize(100, rc::gen::inRange(0, 20));
      const int key = *rc::gen::resize(100, rc::gen::inRange(0, 12));
      if (action < 2) {
        model.capacity = static_cast<std::size_t>(key);
        RC_ASSERT((action == 0 ? cache.set_capacity(key) : cache.set_capacity_lazily(key)).has_value());
        if (action == 0) model.trim();
      } else if (action < 6) {
        RC_ASSERT(static_cast<bool>(cache.get(key)) == model.use(key));
      } else if (action >= 17) {
        RC_ASSERT(cache.invalidate(key) == (model.keys.remove(key) != 0));
      } else if (action < 8) {
        RC_ASSERT(cache.get_or_create(key, []() -> Expected<int> { return failure("no"); }).has_value() ==
                  model.use(key));
      } else {
        const bool hit = model.use(key);
        if (!hit) model.insert(key);
        RC_ASSERT(misses(cache, key) != hit);
      }
      RC_ASSERT(cache.size() == model.keys.size());
    }
  }));
}

TEST(CacheEviction, NearlyLruKeepsWhatWasUsedMoreThanAGenerationLater) {
  constexpr int capacity = 640;
  constexpr int generation = capacity / NearlyLru::generations(capacity) + 1;
  Cache<int, int> cache(capacity);
  for (int key = 0; key < capacity; ++key) misses(cache, key);
  for (int key = 0; key < 100; ++key) EXPECT_TRUE(cache.get(key));
  for (int key = capacity; key < capacity + 200; ++key) misses(cache, key);
  for (int key = 0; key < 100; ++key) EXPECT_TRUE(cache.get(key)) << key;
  for (int key = 100; key < 300 - generation; ++key) EXPECT_FALSE(cache.get(key)) << key;
}

TEST(CacheEviction, EntriesOfAThreadThatHasGoneAreEvictedInTheirTurn) {
  constexpr int capacity = 512;
  Cache<int, int> cache(capacity);
  for (int thread = 0; thread < 3; ++thread) {
    std::thread([&] {
      for (int key = 0; key < capacity; ++key) misses(cache, thread * capacity + key);
    }).join();
  }
  int newest = 0;
  for (int key = 2 * capacity; key < 3 * capacity; ++key) newest += cache.get(key) ? 1 : 0;
  EXPECT_GE(newest, capacity - capacity / 8);
  EXPECT_EQ(cache.size(), std::size_t{capacity});
}

// Each change of capacity changes the length of a generation, so that more of them are alive than a queue has lists.
TEST(CacheEviction, OrderSurvivesMoreGenerationsThanAQueueSpans) {
  Cache<int, int> cache(256);
  int next = 0;
  for (int capacity = 256; capacity <= 4096; capacity *= 2) {
    EXPECT_TRUE(cache.set_capacity(capacity));
    while (next < capacity) misses(cache, next++);
  }
  EXPECT_TRUE(cache.set_capacity(4000));
  for (int key = 0; key < next; ++key) EXPECT_EQ(static_cast<bool>(cache.get(key)), key >= 96) << key;
}

template <class Order>
void expect_exact_size_after_racing() {
  constexpr int keys = 64;
  Cache<int, int, Order> cache(16);
  test::run_together(5, [&](int thread) {
    for (int turn = 0; turn < 2000; ++turn) {
      misses(cache, turn * (2 * thread + 1) % keys);
      if (thread == 1 && turn % 3 == 0) cache.invalidate(turn % keys);
      if (thread == 0 && turn % 50 == 0) {
        EXPECT_TRUE(cache.set_capacity(turn % 32));
      }
      if (thread == 0 && turn == 1999) {
        EXPECT_TRUE(cache.set_capacity(16));
      }
    }
  });
  std::size_t present = 0;
  for (int key = 0; key < keys; ++key) present += cache.get(key) ? 1 : 0;
  EXPECT_EQ(cache.size(), present);
  EXPECT_LE(present, 16U);
}

TEST(CacheEviction, RacingInsertionsAndResizesLeaveNoExcess) {
  expect_exact_size_after_racing<NearlyLru>();
  expect_exact_size_after_racing<ExactLru>();
  expect_exact_size_after_racing<Adaptive>();
}

TEST(CacheEviction, AdaptiveKeepsWhatIsInUseThroughAScanAndMostOfALoopThatIsTooLong) {
  Cache<int, int, Adaptive> cache(200);
  for (int turn = 0; turn < 1000; ++turn) misses(cache, turn % 100);
  for (int key = 1000; key < 3000; ++key) misses(cache, key);
  for (int key = 0; key < 100; ++key) EXPECT_TRUE(cache.get(key)) << key;

  int missed = 0;
  for (int turn = 0; turn < 300 * 20; ++turn) missed += misses(cache, 5000 + turn % 300) && turn >= 300 * 10 ? 1 : 0;
  EXPECT_LT(missed, 300 * 10 / 2);
}

TEST(CacheEviction, ALazyCapacityOfZeroEvictsAtTheNextCreation) {
  Cache<int, int> cache(8);
  for (int key = 0; key < 8; ++key) ASSERT_TRUE(cache.get_or_create(key, [] { return 1; }));
  ASSERT_TRUE(cache.set_capacity_lazily(0));
  EXPECT_FALSE(cache.get_or_create(0, []() -> Expected<int> { return failure("no value"); }));
  EXPECT_EQ(cache.size(), 8U);
  EXPECT_EQ(**cache.get_or_create(0, [] { return 2; }), 2);
  EXPECT_EQ(cache.size(), 0U);
  ASSERT_TRUE(cache.set_capacity(8));
  EXPECT_FALSE(cache.get(3));
}

}  // namespace
}  // namespace stressprim
