#include <cstddef>

#include <gtest/gtest.h>

#include <stressprim/core/detail/queue_pacer.hpp>

namespace stressprim::test {
namespace {

// A producer that adds so many items between two looks, and so many more during each wait.
class PacedConsumer {
 public:
  // Returns how many of the looks waited.
  int waits_in(int looks, std::size_t between_looks, std::size_t during_wait) {
    waits_ = 0;
    during_wait_ = during_wait;
    for (int i = 0; i < looks; ++i) {
      ready_ = between_looks;
      const std::size_t found = pacer_.look([this] { return ready_; });
      EXPECT_EQ(found, ready_) << "the answer was older than the wait";
    }
    return waits_;
  }

 private:
  struct Wait {
    void operator()() const {
      ++consumer->waits_;
      consumer->ready_ += consumer->during_wait_;
    }
    PacedConsumer* consumer;
  };

  int waits_ = 0;
  std::size_t ready_ = 0;
  std::size_t during_wait_ = 0;
  detail::QueuePacer<Wait> pacer_{Wait{this}};
};

TEST(QueuePacer, NeverWaitsOnAnEmptyQueueOrABacklog) {
  EXPECT_EQ(PacedConsumer().waits_in(10'000, 0, 100), 0);
  EXPECT_EQ(PacedConsumer().waits_in(10'000, 100'000, 100), 0);
}

TEST(QueuePacer, WaitsWhileItemsAreStreaming) { EXPECT_GT(PacedConsumer().waits_in(10'000, 1, 100), 7500); }

TEST(QueuePacer, AllButStopsTryingWhereLittleArrivesDuringAWait) {
  EXPECT_LT(PacedConsumer().waits_in(100'000, 100, 0), 30);
  EXPECT_LT(PacedConsumer().waits_in(100'000, 1, 3), 30);
}

TEST(QueuePacer, WaitsOnceAfterAStreamEnds) {
  PacedConsumer consumer;
  ASSERT_GT(consumer.waits_in(detail::QueuePacer<>::first_trial_interval + 5, 4, 100), 0);
  EXPECT_EQ(consumer.waits_in(1000, 0, 0), 1);
}

TEST(QueuePacer, NoticesAStreamAfterALongQuietSpell) {
  PacedConsumer consumer;
  consumer.waits_in(100'000, 4, 0);
  EXPECT_GT(consumer.waits_in(10'000, 4, 100), 4000);
}

}  // namespace
}  // namespace stressprim::test
