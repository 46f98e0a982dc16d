#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <functional>
#include <latch>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <stressprim/core/detail/reclamation.hpp>

#include "other_library.hpp"
#include "support/counted.hpp"
#include "support/threads.hpp"

namespace stressprim::detail {
namespace {

struct Node : Retired {
  explicit Node(std::int64_t number) : value(number) {}
  test::Counted value;
  std::function<void()> on_dispose;
};

void dispose(Retired* retired) {
  auto* node = static_cast<Node*>(retired);
  if (node->on_dispose) node->on_dispose();
  delete node;
}

// With no record yet. Like any domain, it is never destroyed.
Domain& fresh_domain() {
  static auto* const domains = new std::deque<Domain>;
  return domains->emplace_back();
}

// The smallest structure that needs reclamation: one replaceable value.
template <Collection collection>
struct BasicCell {
  explicit BasicCell(Domain& domain = Domain::local()) : reclaimer(domain) {}
  ~BasicCell() {
    RetiredList last;
    reclaimer.drain(last, dispose);
    delete current.load();
  }

  Node& read() const { return *current.load(std::memory_order_acquire); }

  void replace(std::int64_t number = 0) {
    RetiredList batch;
    batch.push(current.exchange(new Node(number), std::memory_order_acq_rel));
    reclaimer.reclaim(std::move(batch), dispose);
  }

  std::size_t held_back() {
    reclaimer.collect(dispose);
    return reclaimer.backlog();
  }

  BasicReclaimer<collection> reclaimer;
  std::atomic<Node*> current{new Node(0)};
};
using Cell = BasicCell<Collection::by_writers>;
using PromptCell = BasicCell<Collection::by_last_reader>;

TEST(Reclamation, DestroysAtOnceWithoutReaders) {
  Cell cell;
  const test::LiveCount live;
  cell.replace();
  EXPECT_EQ(live(), 0);
}

TEST(Reclamation, AGuardHoldsBackOnlyWhatWasRetiredAfterItBegan) {
  Cell cell;
  ReadGuard older = cell.reclaimer.guard();
  cell.replace();
  ReadGuard newer = cell.reclaimer.guard();
  cell.replace();
  EXPECT_EQ(cell.held_back(), 2U);
  older.reset();
  EXPECT_EQ(cell.held_back(), 1U);
  newer.reset();
  EXPECT_EQ(cell.held_back(), 0U);
}

TEST(Reclamation, AGuardHoldsBackNothingOfAnotherObject) {
  Cell read;
  Cell written;
  const ReadGuard guard = read.reclaimer.guard();
  written.replace();
  EXPECT_EQ(written.reclaimer.backlog(), 0U);
}

TEST(Reclamation, GuardsNestBeyondOneRecord) {
  Cell cell;
  std::vector<ReadGuard> guards;
  for (std::size_t i = 0; i < 5 * ReaderRecord::slot_count; ++i) {
    guards.push_back(cell.reclaimer.guard());
    cell.replace();
  }
  std::size_t left = guards.size();
  for (ReadGuard& guard : guards) {
    EXPECT_EQ(cell.held_back(), left--);
    guard.reset();
  }
  EXPECT_EQ(cell.held_back(), 0U);
}

TEST(Reclamation, AGuardOutlivesItsThreadAndTheReuseOfItsRecord) {
  PromptCell cell;
  ReadGuard guard;
  std::thread([&] { guard = cell.reclaimer.guard(); }).join();
  std::thread([&] { const ReadGuard brief = cell.reclaimer.guard(); }).join();
  cell.replace();
  EXPECT_EQ(cell.held_back(), 1U);
  cell.reclaimer.release(guard, dispose);
  EXPECT_EQ(cell.reclaimer.backlog(), 0U);
}

TEST(Reclamation, ThreadsThatComeAndGoReuseOneRecord) {
  Domain& domain = fresh_domain();
  const Cell cell(domain);
  for (int i = 0; i < 20; ++i) std::thread([&] { const ReadGuard guard = cell.reclaimer.guard(); }).join();
  EXPECT_EQ(domain.claim_record().next_in_domain, nullptr);
}

struct ReadsWhenDestroyed {
  ~ReadsWhenDestroyed() {
    Cell cell;
    const ReadGuard guard = cell.reclaimer.guard();
    cell.replace();
    report(cell.held_back());
  }
  std::function<void(std::size_t)> report;
};

TEST(Reclamation, WorksDuringThreadExit) {
  std::size_t held_back = 0;
  std::thread([&] {
    static thread_local const ReadsWhenDestroyed late{[&](std::size_t count) { held_back = count; }};
    const Cell cell;
    const ReadGuard guard = cell.reclaimer.guard();
  }).join();
  EXPECT_EQ(held_back, 1U);
}

TEST(ReclamationDeathTest, WorksDuringStaticDestruction) {
  const auto exit_with_backlog = [] {
    static const ReadsWhenDestroyed late{[](std::size_t count) { std::_Exit(static_cast<int>(count)); }};
    Cell().reclaimer.guard().reset();
    std::exit(0);
  };
  EXPECT_EXIT(exit_with_backlog(), testing::ExitedWithCode(1), "");
}

TEST(Reclamation, GuardsWorkAcrossSharedLibraries) {
  ASSERT_NE(&test::domain_of_other_library(), &Domain::local());
  Cell ours;
  Cell theirs(test::domain_of_other_library());
  for (Cell* cell : {&ours, &theirs, &ours}) {
    for (const bool from_here : {true, false}) {
      ReadGuard guard = from_here ? cell->reclaimer.guard() : test::guard_from_other_library(cell->reclaimer);
      cell->replace();
      EXPECT_EQ(cell->held_back(), 1U);
      guard.reset();
      EXPECT_EQ(cell->held_back(), 0U);
    }
  }
}

TEST(Reclamation, ADestructorMayRetireMore) {
  Cell cell;
  const test::LiveCount live;
  cell.read().on_dispose = [&] { cell.replace(7); };
  cell.replace();
  EXPECT_EQ(cell.read().value.value(), 7);
  EXPECT_EQ(live(), 0);
}

TEST(Reclamation, DrainDestroysEverythingAndWhatThatRetires) {
  const test::LiveCount live;
  Reclaimer reclaimer;
  RetiredList unsent;
  auto* node = new Node(1);
  node->on_dispose = [&] { unsent.push(new Node(2)); };
  unsent.push(node);
  {
    const ReadGuard guard = reclaimer.guard();
    reclaimer.reclaim(unsent.take_batch(1), dispose);
  }
  unsent.push(new Node(3));
  reclaimer.drain(unsent, dispose);
  EXPECT_EQ(live(), 0);
}

TEST(Reclamation, ABatchIsTakenOnlyWhenFull) {
  RetiredList list;
  Retired first;
  Retired second;
  list.push(&first);
  EXPECT_EQ(list.take_batch(2).size(), checking_build ? 1U : 0U);
  list.push(&second);
  EXPECT_EQ(list.take_batch(2).size(), checking_build ? 1U : 2U);
  EXPECT_TRUE(list.empty());
}

TEST(Reclamation, AWriterIsNotStoppedByAGuardThatIsKept) {
  constexpr std::size_t batch_size = 512;
  Cell cell;
  ReadGuard kept;
  std::thread([&] { kept = cell.reclaimer.guard(); }).join();
  for (std::size_t sent = 0; sent < 2 * Reclaimer::backlog_limit; sent += batch_size) {
    RetiredList batch;
    while (batch.size() < batch_size) batch.push(new Node(0));
    cell.reclaimer.reclaim(std::move(batch), dispose);
  }
  EXPECT_EQ(cell.held_back(), 2 * Reclaimer::backlog_limit);
  kept.reset();
  EXPECT_EQ(cell.held_back(), 0U);
}

// Only a lower bound on time, which no load can break.
TEST(Reclamation, AWriterPausesOnceTheBacklogIsLarge) {
  Cell cell;
  ReadGuard preempted;
  std::thread([&] { preempted = cell.reclaimer.guard(); }).join();
  RetiredList batch;
  while (batch.size() < Reclaimer::backlog_limit) batch.push(new Node(0));
  cell.reclaimer.reclaim(std::move(batch), dispose);
  const auto start = std::chrono::steady_clock::now();
  cell.replace();
  EXPECT_GE(std::chrono::steady_clock::now() - start, Reclaimer::pause);
}

TEST(Reclamation, ReadersNeverSeeADestroyedValue) {
  constexpr int writers = 2;
  Cell cell;
  const test::LiveCount live;
  std::latch written(writers);
  test::run_together(writers + 2, [&](int thread) {
    if (thread < writers) {
      for (int i = 0; i < 3000; ++i) cell.replace(i);
      written.count_down();
    }
    while (thread >= writers && !written.try_wait()) {
      const ReadGuard guard = cell.reclaimer.guard();
      const Node& node = cell.read();
      const std::int64_t seen = node.value.value();
      std::this_thread::yield();
      ASSERT_GE(seen, 0);
      ASSERT_EQ(node.value.value(), seen);
    }
  });
  EXPECT_EQ(cell.held_back(), 0U);
  EXPECT_EQ(live(), 0);
}

// One object's epochs lie above the other's.
TEST(Reclamation, AnotherObjectsEpochHoldsNothingBack) {
  std::array<Cell, 2> cells;
  for (const std::size_t written : {0, 1}) {
    const ReadGuard guard = cells[1 - written].reclaimer.guard();
    cells[written].replace();
    EXPECT_EQ(cells[written].held_back(), 0U);
  }
}

TEST(Reclamation, BatchesGoWholeAndInTheirTurn) {
  Cell cell;
  std::deque<ReadGuard> guards;
  for (const int nodes : {3, 1, 4}) {
    guards.push_back(cell.reclaimer.guard());
    RetiredList batch;
    for (int node = 0; node < nodes; ++node) batch.push(new Node(node));
    cell.reclaimer.reclaim(std::move(batch), dispose);
  }
  for (const std::size_t left : {8U, 5U, 4U}) {
    EXPECT_EQ(cell.held_back(), left);
    guards.pop_front();
  }
  EXPECT_EQ(cell.held_back(), 0U);
}

TEST(Reclamation, TheLastGuardToEndCollectsWhateverTheOrder) {
  std::array order{0, 1, 2, 3};
  do {
    PromptCell cell;
    std::array<ReadGuard, 4> guards;
    for (ReadGuard& guard : guards) guard = cell.reclaimer.guard();
    cell.replace();
    for (const int next : order) {
      EXPECT_EQ(cell.reclaimer.backlog(), 1U);
      cell.reclaimer.release(guards.at(static_cast<std::size_t>(next)), dispose);
    }
    EXPECT_EQ(cell.reclaimer.backlog(), 0U);
  } while (std::ranges::next_permutation(order).found);
}

// Otherwise the guard's end and the reclaimer could each miss the other, and nobody would destroy what it held back.
TEST(Reclamation, WithoutAProcessBarrierTheEndOfAGuardShakesHands) {
  Domain& domain = fresh_domain();
  PromptCell cell(domain);
  ReadGuard guard = cell.reclaimer.guard();
  const ReaderRecord& record = *domain.claim_record().next_in_domain;
  const std::uint32_t before = record.handshakes;
  cell.reclaimer.release(guard, dispose);
  EXPECT_EQ(record.handshakes - before, domain.has_process_barrier() ? 0U : 1U);
}

// The next thread mostly gets the stack of the last, and so its identity. It must not use a record that is now
// another's.
TEST(Reclamation, AThreadLeavesNoShortcutBehind) {
  Domain& domain = fresh_domain();
  const Cell cell(domain);
  std::thread([&] { cell.reclaimer.guard().reset(); }).join();
  ReaderRecord& taken_over = domain.claim_record();
  std::thread([&] {
    const ReadGuard guard = cell.reclaimer.guard();
    for (const GuardSlot& slot : taken_over.slots) EXPECT_TRUE(slot.is_free());
  }).join();
}

// In a checking build they all do.
TEST(Reclamation, ThreadsThatShareATableEntryKeepTheirOwnSlots) {
  constexpr int threads = 4;
  Cell cell;
  std::latch guarded(threads);
  std::latch replaced(1);
  test::run_together(threads, [&](int thread) {
    cell.reclaimer.guard().reset();
    ReadGuard guard = cell.reclaimer.guard();
    guarded.arrive_and_wait();
    if (thread == 0) {
      cell.replace();
      replaced.count_down();
    }
    replaced.wait();
    EXPECT_EQ(cell.held_back(), 1U);
    guard.reset();
  });
  EXPECT_EQ(cell.held_back(), 0U);
}

TEST(Reclamation, ALibraryWithLargeThreadLocalsLoadsAndReads) {
  void* const library = ::dlopen(LOADED_LIBRARY, RTLD_NOW);
  ASSERT_NE(library, nullptr) << ::dlerror();
  const auto square = reinterpret_cast<int (*)(int)>(::dlsym(library, "cached_square"));
  test::run_together(2, [&](int thread) { EXPECT_EQ(square(3) + square(thread), 9 + thread); });
}

}  // namespace
}  // namespace stressprim::detail
