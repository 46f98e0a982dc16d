#include <latch>
#include <set>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/engine/workers.hpp>

namespace stressprim::engine {
namespace {

TEST(Workers, AllRunAtOnceOnDistinctThreadsThatStayTheSame) {
  for (const std::size_t count : {std::size_t{1}, std::size_t{3}, max_workers}) {
    Workers workers(count);
    std::latch everyone(static_cast<std::ptrdiff_t>(count));
    std::vector<std::thread::id> first(count);
    std::vector<std::thread::id> second(count);
    workers.run(count, [&](std::size_t worker) {
      first[worker] = std::this_thread::get_id();
      everyone.arrive_and_wait();
    });
    workers.run(count, [&](std::size_t worker) { second[worker] = std::this_thread::get_id(); });
    std::set distinct(first.begin(), first.end());
    distinct.insert(std::this_thread::get_id());
    EXPECT_EQ(distinct.size(), count + 1);
    EXPECT_EQ(first, second);
  }
}

TEST(Workers, AnExceptionArrivesWhileOthersAreStillBusy) {
  std::latch release(1);
  Workers workers(2);
  const auto job = [&](std::size_t worker) {
    if (worker == 0) throw std::range_error("first");
    release.wait();
  };
  EXPECT_THROW(workers.run(2, job), std::range_error);
  release.count_down();
}

}  // namespace
}  // namespace stressprim::engine
