// What SpscQueue offers beyond the contract that tests/scenarios/spsc_queue checks for every implementation.
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include <stressprim/core/spsc_queue.hpp>

#include "core/spsc_queue/items.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim::test {
namespace {

using SmallQueue = SpscQueue<Counted, three_slots<Counted>>;
using FragileQueue = SpscQueue<Fragile, three_slots<Fragile>>;

static_assert(SmallQueue::slots_per_block == 3);
static_assert(sizeof(detail::QueueBlock<std::uint64_t, 65536>) == 65536, "the header counts towards the size");
static_assert(SpscQueue<std::uint64_t>::slots_per_block == 8184);

TEST(SpscQueue, HoldsItemsLargerThanABlock) {
  using Large = std::array<std::int64_t, 100>;
  SpscQueue<Large, 64> queue;
  static_assert(decltype(queue)::slots_per_block == 1);
  for (std::int64_t value = 0; value < 5; ++value) {
    Large item;
    item.fill(value);
    queue.push(item);
  }
  EXPECT_EQ(queue.pop()->back(), 0);
  std::int64_t expected = 1;
  for (const Large& item : queue.pop_all()) EXPECT_EQ(item.back(), expected++);
  EXPECT_EQ(expected, 5);
}

TEST(SpscQueue, AlignsItems) {
  struct alignas(256) Aligned {};
  SpscQueue<Aligned, 1024> queue;
  for (int i = 0; i < 10; ++i) queue.emplace();
  const auto all = queue.pop_all();
  EXPECT_EQ(all.size(), 10U);
  for (const Aligned& item : all) EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&item) % alignof(Aligned), 0U);
}

TEST(SpscQueue, ClearsItemsThatNeedNoDestructor) {
  SpscQueue<std::int64_t, three_slots<std::int64_t>> queue;
  push_range(queue, 1, 10);
  EXPECT_EQ(queue.pop(), 1);
  queue.clear();
  EXPECT_EQ(queue.pop(), std::nullopt);
  queue.push(11);
  EXPECT_EQ(queue.pop(), 11);
}

TEST(SpscQueue, PopAllMovesOnlyTheLastBlocksItems) {
  struct Placed {
    const Placed* born_at = this;
  };
  SpscQueue<Placed, three_slots<Placed>> queue;
  for (int i = 0; i < 8; ++i) queue.emplace();
  std::string fates;
  for (const Placed& item : queue.pop_all()) fates += item.born_at == &item ? '.' : 'm';
  EXPECT_EQ(fates, "......mm");
}

TEST(SpscQueue, TheResultOfPopAllOutlivesTheQueueAndTakesMore) {
  for (std::int64_t count = 1; count <= 7; ++count) {
    auto queue = std::make_unique<SmallQueue>();
    push_range(*queue, 0, count);
    queue->pop();
    auto all = queue->pop_all();
    queue.reset();
    push_range(all, count + 1, 9);
    EXPECT_EQ(pop_until_empty(all), (Values{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  }
}

TEST(SpscQueue, ASteadyStreamDoesNotAllocate) {
  SmallQueue queue;
  const auto stream = [&] {
    for (int round = 0; round < 50; ++round) {
      queue.emplace(round);
      queue.pop();
    }
  };
  stream();
  const std::size_t before = allocation_count();
  stream();
  EXPECT_EQ(allocation_count(), before);
}

TEST(SpscQueue, BlocksComeBackFromTheResultOfPopAll) {
  SmallQueue queue;
  queue.emplace(1);
  queue.pop_all();
  queue.emplace(2);
  const std::size_t before = allocation_count();
  const std::size_t taken = queue.pop_all().size();
  EXPECT_EQ(allocation_count(), before);
  EXPECT_EQ(taken, 1U);
}

TEST(SpscQueue, KeepsAtMostTenBlocksAfterABacklog) {
  constexpr std::int64_t blocks = 100;
  SmallQueue queue;
  push_range(queue, 1, 3 * blocks);
  queue.clear();
  const std::size_t before = allocation_count();
  push_range(queue, 1, 3 * blocks);
  EXPECT_GE(allocation_count() - before, blocks - 10U);
}

TEST(SpscQueue, AThrowingConstructorPushesNothing) {
  FragileQueue queue;
  for (std::int64_t value = 1; value <= 5; ++value) {
    const Fragile item(value);
    Fragile::countdown = 1;
    EXPECT_THROW(queue.push(item), std::runtime_error);
    queue.push(item);
  }
  EXPECT_EQ(pop_until_empty(queue), (Values{1, 2, 3, 4, 5}));
}

TEST(SpscQueue, AThrowingMoveLeavesTheItemsQueued) {
  const LiveCount live;
  FragileQueue queue;
  push_range(queue, 1, 5);
  Fragile::countdown = 1;
  EXPECT_THROW(queue.pop(), std::runtime_error);
  Fragile::countdown = 2;
  EXPECT_THROW(queue.pop_all(), std::runtime_error);
  EXPECT_EQ(live(), 5);
  EXPECT_EQ(values_of(queue.pop_all()), (Values{1, 2, 3, 4, 5}));
}

TEST(SpscQueue, ClearSparesWhatADestructorPushes) {
  const LiveCount live;
  SpscQueue<Farewell, three_slots<Farewell>> queue;
  for (int i = 0; i < 5; ++i) queue.emplace([&] { queue.emplace(); });
  queue.clear();
  EXPECT_EQ(live(), 5);
  EXPECT_EQ(queue.pop_all().size(), 5U);
}

TEST(SpscQueue, ADestructorMayUseTheQueueWhileItIsDestroyed) {
  const LiveCount live;
  int destroyed = 0;
  {
    SpscQueue<Farewell, three_slots<Farewell>> queue;
    queue.emplace([&] {
      while (queue.pop()) {
      }
      queue.emplace([&] { ++destroyed; });
    });
    for (int i = 0; i < 40; ++i) queue.emplace([&] { ++destroyed; });
  }
  EXPECT_EQ(destroyed, 41);
  EXPECT_EQ(live(), 0);
}

TEST(SpscQueue, AThirdThreadMayDisposeOfBatchesWhileTheQueueRuns) {
  constexpr std::int64_t count = 5000;
  using Batch = BlockQueue<Counted, three_slots<Counted>>;
  SmallQueue items;
  SpscQueue<Batch> batches;
  run_together(3, [&](int role) {
    if (role == 0) return push_range(items, 1, count);
    for (std::int64_t seen = 0; seen < count; std::this_thread::yield()) {
      if (role == 1) {
        Batch batch = items.pop_all();
        seen += std::ssize(batch);
        if (!batch.empty()) batches.push(std::move(batch));
      } else if (const auto batch = batches.pop()) {
        for (const Counted& item : *batch) EXPECT_EQ(item.value(), ++seen);
      }
    }
  });
}

}  // namespace
}  // namespace stressprim::test
