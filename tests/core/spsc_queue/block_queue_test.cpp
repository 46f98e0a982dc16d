#include <iterator>
#include <ranges>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <stressprim/core/block_queue.hpp>

#include "core/spsc_queue/deque_model.hpp"
#include "core/spsc_queue/items.hpp"
#include "support/failing_allocation.hpp"

namespace stressprim::test {
namespace {

using SmallBlockQueue = BlockQueue<Counted, three_slots<Counted>>;

static_assert(std::ranges::forward_range<SmallBlockQueue> && std::ranges::forward_range<const SmallBlockQueue>);
static_assert(std::convertible_to<SmallBlockQueue::iterator, SmallBlockQueue::const_iterator>);
static_assert(!std::convertible_to<SmallBlockQueue::const_iterator, SmallBlockQueue::iterator>);
static_assert(std::is_nothrow_move_constructible_v<SmallBlockQueue>);

RC_GTEST_PROP(BlockQueue, BehavesLikeADeque, (const std::vector<std::uint8_t>& choices)) {
  const LiveCount live;
  SmallBlockQueue queue;
  DequeModel model;
  for (const int choice : choices) {
    if (choice % 16 < 9) {
      model.push_to(queue);
    } else if (choice % 16 < 14) {
      model.pop_from(queue);
    } else if (choice % 16 == 14) {
      queue = SmallBlockQueue(std::move(queue));
    } else {
      queue.clear();
      model.clear();
    }
    RC_ASSERT(values_of(queue) == model.values());
    RC_ASSERT(queue.size() == model.values().size());
    RC_ASSERT(live() == std::ssize(model.values()));
  }
}

TEST(BlockQueue, AMovedFromQueueIsEmptyAndUsable) {
  const LiveCount live;
  SmallBlockQueue source;
  SmallBlockQueue target;
  push_range(source, 1, 4);
  push_range(target, 10, 19);
  target = std::move(source);
  EXPECT_EQ(live(), 4);
  EXPECT_EQ(values_of(target), (Values{1, 2, 3, 4}));
  push_range(source, 5, 6);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(pop_until_empty(source), (Values{5, 6}));
}

TEST(BlockQueue, SelfMoveKeepsTheItems) {
  SmallBlockQueue queue;
  push_range(queue, 1, 4);
  SmallBlockQueue& same = queue;
  queue = std::move(same);
  EXPECT_EQ(values_of(queue), (Values{1, 2, 3, 4}));
}

TEST(BlockQueue, PushKeepsIteratorsValid) {
  SmallBlockQueue queue;
  push_range(queue, 1, 3);
  const auto third = std::next(queue.begin(), 2);
  push_range(queue, 4, 9);
  EXPECT_EQ(values_of(std::ranges::subrange(third, queue.end())), (Values{3, 4, 5, 6, 7, 8, 9}));
}

TEST(BlockQueue, AFailedAllocationChangesNothing) {
  SmallBlockQueue queue;
  push_range(queue, 1, 3);
  Counted item(4);
  EXPECT_TRUE(fail_allocation(1, [&] { queue.push(std::move(item)); }));
  EXPECT_EQ(values_of(queue), (Values{1, 2, 3}));
  EXPECT_EQ(item.value(), 4);
}

TEST(BlockQueue, AnItemsDestructorMayPush) {
  const LiveCount live;
  int destroyed = 0;
  {
    BlockQueue<Farewell, three_slots<Farewell>> queue;
    for (int i = 0; i < 5; ++i) queue.emplace([&] { queue.emplace([&] { ++destroyed; }); });
  }
  EXPECT_EQ(destroyed, 5);
  EXPECT_EQ(live(), 0);
}

}  // namespace
}  // namespace stressprim::test
