// One suite for every implementation, each held to what it declares.
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/cache/detail/adapter.hpp>

#include "support/failing_allocation.hpp"
#include "support/threads.hpp"
#ifdef WITH_ROCKSDB
#include <stressprim/scenarios/cache/peers/rocksdb.hpp>
#endif
#ifdef WITH_TBB
#include <stressprim/scenarios/cache/peers/tbb.hpp>
#endif

namespace stressprim::cache::detail {
namespace {

using Boxed = std::shared_ptr<const Id>;
using Made = std::optional<Boxed>;
using Answer = std::optional<Id>;

Made box(Id value) { return std::make_shared<const Id>(value); }

// Erases the types of creators and readers, so that each implementation is compiled once.
template <class Cache>
Answer ask(Cache& cache, Id key, const std::function<Made()>& create) {
  Answer answer;
  const bool answered = cache.get_or_create(key, create, [&](const Boxed& value) { answer = *value; });
  EXPECT_EQ(answered, answer.has_value());
  return answer;
}

// True if the key had to be created.
template <class Cache>
bool put(Cache& cache, Id key) {
  bool created = false;
  EXPECT_EQ(ask(cache, key, [&] { return created = true, box(key); }), key);
  return created;
}

template <class Cache>
void put_all(Cache& cache, Id from, Id to) {
  for (Id key = from; key < to; ++key) put(cache, key);
}

template <class Cache>
Answer peek(Cache& cache, Id key) {
  Answer answer;
  cache.get(key, [&](const Boxed& value) { answer = *value; });
  return answer;
}

// Long enough for other threads to arrive, as a rule. No result depends on whether they do.
void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

template <class Cache>
class CacheContract : public testing::Test {};

using CacheTypes = testing::Types<CoreAdapter<Id, Boxed>, CoreLruAdapter<Id, Boxed>, CoreAdaptiveAdapter<Id, Boxed>,
#ifdef WITH_ROCKSDB
                                  HyperClockAdapter<Id, Boxed>, RocksDbLruAdapter<Id, Boxed>,
#endif
#ifdef WITH_TBB
                                  TbbAdapter<Id, Boxed>,
#endif
                                  ReferenceAdapter<Id, Boxed>>;
TYPED_TEST_SUITE(CacheContract, CacheTypes);

#define CACHE_TEST_IF(condition, name)                      \
  template <class Cache>                                    \
  void check_##name();                                      \
  TYPED_TEST(CacheContract, name) {                         \
    using Cache [[maybe_unused]] = TypeParam;               \
    if constexpr (condition) {                              \
      check_##name<TypeParam>();                            \
    } else {                                                \
      GTEST_SKIP() << "it does not declare " << #condition; \
    }                                                       \
  }                                                         \
  template <class Cache>                                    \
  void check_##name()

CACHE_TEST_IF(true, CreatesOnAMissAndNotOnAHit) {
  Cache cache(16);
  EXPECT_TRUE(put(cache, 1));
  EXPECT_FALSE(put(cache, 1));
  EXPECT_TRUE(put(cache, 2));
}

CACHE_TEST_IF(true, DestroysEveryValueAfterRacingThroughEvictions) {
  const Boxed owner = std::make_shared<const Id>(7);
  {
    Cache cache(8);
    test::run_together(4, [&](int thread) {
      for (Id turn = 0; turn < 1000; ++turn) ASSERT_EQ(ask(cache, turn * (thread + 1) % 23, [&] { return owner; }), 7U);
    });
  }
  EXPECT_EQ(owner.use_count(), 1);
}

CACHE_TEST_IF(HasGet<Cache>, GetFindsAndNeverCreates) {
  Cache cache(16);
  EXPECT_EQ(peek(cache, 1), std::nullopt);
  EXPECT_TRUE(put(cache, 1));
  EXPECT_EQ(peek(cache, 1), 1U);
}

CACHE_TEST_IF(!CreatorsMustSucceed<Cache>, NeitherAnErrorNorAnExceptionPoisonsAKey) {
  Cache cache(16);
  EXPECT_EQ(ask(cache, 1, [] { return Made(); }), std::nullopt);
  EXPECT_THROW(ask(cache, 1, []() -> Made { throw std::range_error("no"); }), std::range_error);
  EXPECT_TRUE(put(cache, 1));
}

CACHE_TEST_IF(has<Cache>(single_flight), AStampedeCreatesOnce) {
  Cache cache(16);
  std::atomic<Id> creations{0};
  test::run_together(6, [&](int) { EXPECT_EQ(ask(cache, 1, [&] { return linger(), box(++creations); }), 1U); });
  EXPECT_EQ(creations, 1U);
}

CACHE_TEST_IF(has<Cache>(single_flight) && !CreatorsMustSucceed<Cache>, WaitersShareAFailure) {
  Cache cache(16);
  // A caller that comes too late creates for itself, so try until one has waited.
  for (bool shared = false; !shared;) {
    std::atomic<int> creations{0};
    test::run_together(
        4, [&](int) { EXPECT_EQ(ask(cache, 1, [&] { return ++creations, linger(), Made(); }), std::nullopt); });
    shared = creations < 4;
  }
  EXPECT_TRUE(put(cache, 1));
}

CACHE_TEST_IF(has<Cache>(get_waits), GetWaitsForAPendingEntry) {
  Cache cache(16);
  std::jthread reader;
  ask(cache, 1, [&] {
    reader = std::jthread([&] { EXPECT_EQ(peek(cache, 1), 1U); });
    return linger(), box(1);
  });
}

template <class Cache>
constexpr bool evicts_oldest = has<Cache>(exact_capacity) && !std::is_same_v<Cache, CoreAdaptiveAdapter<Id, Boxed>>;

CACHE_TEST_IF(evicts_oldest<Cache>, GetCountsAsAUse) {
  Cache cache(3);
  put_all(cache, 0, 3);
  peek(cache, 0);
  put(cache, 3);
  EXPECT_EQ(peek(cache, 0), 0U);
  EXPECT_EQ(peek(cache, 1), std::nullopt);
}

CACHE_TEST_IF(evicts_oldest<Cache>, HalvingEvictsOnlyTheOlderHalf) {
  Cache cache(16);
  put_all(cache, 0, 16);
  cache.set_capacity(8);
  EXPECT_EQ(cache.capacity(), 8U);
  for (Id key = 0; key < 16; ++key) EXPECT_EQ(peek(cache, key).has_value(), key >= 8);
}

CACHE_TEST_IF(HasSetCapacityLazily<Cache>, LoweringLazilyEvictsAtTheNextInsertion) {
  Cache cache(16);
  put_all(cache, 0, 16);
  cache.set_capacity_lazily(4);
  EXPECT_EQ(cache.size(), 16U);
  put(cache, 16);
  EXPECT_EQ(cache.size(), 4U);
}

CACHE_TEST_IF(has<Cache>(exact_capacity), AtCapacityZeroEveryCallCreates) {
  Cache cache(1);
  put(cache, 1);
  cache.set_capacity_lazily(0);
  EXPECT_TRUE(put(cache, 1));
  EXPECT_TRUE(put(cache, 1));
  EXPECT_EQ(peek(cache, 1), std::nullopt);
}

CACHE_TEST_IF(has<Cache>(single_flight) && has<Cache>(nested_creation), APendingEntryIsNotEvicted) {
  Cache cache(1);
  std::jthread rival;
  ask(cache, 0, [&] {
    put_all(cache, 1, 10);
    rival = std::jthread([&] { EXPECT_FALSE(put(cache, 0)); });
    return linger(), box(0);
  });
}

CACHE_TEST_IF(has<Cache>(failure_keeps_entries), AFailedCreationEvictsNothing) {
  Cache cache(2);
  put_all(cache, 0, 2);
  ask(cache, 2, [] { return Made(); });
  EXPECT_FALSE(put(cache, 0));
  EXPECT_FALSE(put(cache, 1));
}

CACHE_TEST_IF(has<Cache>(independent_creation) && has<Cache>(nested_creation) && !CreatorsMustSucceed<Cache>,
              CleaningUpAfterAFailureWaitsForNoOtherCreator) {
  Cache cache(1);
  const auto outer = [&] {
    std::thread([&] { EXPECT_EQ(ask(cache, 1, [] { return Made(); }), std::nullopt); }).join();
    return put(cache, 2), box(0);
  };
  EXPECT_EQ(ask(cache, 0, outer), 0U);
}

CACHE_TEST_IF(has<Cache>(reentrant_destructors), ADestructorMayUseTheCache) {
  int destroyed = 0;
  Cache cache(1);
  const auto farewell = [&](const Id* value) {
    cache.set_capacity_lazily(cache.capacity());
    ++destroyed;
    delete value;
  };
  for (Id key = 0; key < 50; ++key) ask(cache, key, [&] { return Boxed(new Id(key), farewell); });
  cache.set_capacity(0);
  EXPECT_EQ(destroyed, 50);
}

CACHE_TEST_IF(has<Cache>(survives_allocation_failure), AFailedAllocationLeavesTheKeyFree) {
  Cache cache(4);
  put(cache, 0);
  std::size_t nth = 1;
  for (; test::fail_allocation(nth, [&] { ask(cache, 1, [] { return box(1); }); }); ++nth) {
    EXPECT_EQ(cache.size(), 1U);
  }
  EXPECT_GT(nth, 1U);
  EXPECT_FALSE(put(cache, 1));
}

CACHE_TEST_IF(has<Cache>(exact_capacity), SizeFollowsInsertionsAndResizes) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& steps) {
    std::size_t capacity = 8;
    std::size_t size = 0;
    Cache cache(capacity);
    for (const Id step : steps) {
      if (step % 8 == 0) {
        cache.set_capacity(capacity = step / 16);
      } else {
        const bool present = peek(cache, step % 20).has_value();
        RC_ASSERT(put(cache, step % 20) != present);
        size += present ? 0 : 1;
      }
      size = std::min(size, capacity);
      RC_ASSERT(cache.size() == size);
    }
  }));
}

std::uint64_t backwards() {
  static std::uint64_t now = 1000;
  return --now;
}

TEST(ReferenceCache, TakesItsOrderFromAReplaceableClock) {
  ReferenceCache<Id, Id, backwards> cache(2);
  for (Id key = 0; key < 3; ++key) cache.get_or_create(key, [&] { return *box(key); });
  EXPECT_NE(cache.get(0), nullptr);
  EXPECT_EQ(cache.get(1), nullptr);
}

}  // namespace
}  // namespace stressprim::cache::detail
