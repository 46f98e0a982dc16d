// The contract, for each implementation as far as it declares it.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <latch>
#include <map>
#include <optional>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <stressprim/scenarios/state_vector/adapters.hpp>
#include <stressprim/scenarios/state_vector/reference.hpp>
#ifdef WITH_TBB
#include <stressprim/scenarios/state_vector/peers/tbb.hpp>
#endif

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim::state_vector::detail {
namespace {

using test::Counted;

constexpr std::int64_t nothing = -100;

std::int64_t value_of(const auto& found) { return found ? (*found).value() : nothing; }

auto making(std::int64_t value) {
  return [value] { return value == nothing ? std::nullopt : std::optional<Counted>(std::in_place, value); };
}

// Each through a snapshot of its own.
std::int64_t obtain(auto& vector, std::size_t id, auto&& create) {
  auto snapshot = vector.snapshot();
  return value_of(vector.get_or_create(snapshot, id, create));
}
std::int64_t look_up(auto& vector, std::size_t id) {
  auto snapshot = vector.snapshot();
  return value_of(vector.get(snapshot, id));
}
bool erase_id(auto& vector, std::size_t id) {
  auto snapshot = vector.snapshot();
  return vector.erase(snapshot, id);
}

template <class Vector>
class StateVectorContract : public testing::Test {
 protected:
  void TearDown() override {
    owner.reset();
    EXPECT_EQ(live(), 0);
  }

  const test::LiveCount live;
  std::optional<Vector> owner{std::in_place};
  Vector& vector = *owner;
};

template <class Vector>
using StateVectorErase = StateVectorContract<Vector>;

using WithErase = testing::Types<CoreAdapter<Counted>, Reference<Counted>>;
#ifdef WITH_TBB
using AllVectors = testing::Types<CoreAdapter<Counted>, Reference<Counted>, TbbVector<Counted>, TbbHashMap<Counted>>;
#else
using AllVectors = WithErase;
#endif
TYPED_TEST_SUITE(StateVectorContract, AllVectors, );
TYPED_TEST_SUITE(StateVectorErase, WithErase, );

TYPED_TEST(StateVectorContract, AddressesAreStableAndAStaleSnapshotFindsLaterEntries) {
  auto stale = this->vector.snapshot();
  const auto* first = this->vector.get_or_create(stale, 2, making(2));
  for (const std::size_t id : {5000, 0, 700}) obtain(this->vector, id, making(static_cast<std::int64_t>(id)));
  if constexpr (HasReserve<TypeParam>) this->vector.reserve(20'000);
  EXPECT_EQ(value_of(this->vector.get(stale, 5000)), 5000);
  EXPECT_EQ(this->vector.get_or_create(stale, 2, making(-1)), first);
  EXPECT_EQ(&*this->vector[2], first);
  EXPECT_EQ(value_of(this->vector.get(stale, 1)), nothing);
  EXPECT_EQ(value_of(this->vector[SIZE_MAX]), nothing);
}

TYPED_TEST(StateVectorContract, NeitherFailureNorExceptionIsKept) {
  const auto throwing = []() -> std::optional<Counted> { throw std::runtime_error("no"); };
  EXPECT_EQ(obtain(this->vector, 1, making(nothing)), nothing);
  EXPECT_THROW(obtain(this->vector, 1, throwing), std::runtime_error);
  EXPECT_EQ(look_up(this->vector, 1), nothing);
  EXPECT_EQ(obtain(this->vector, 1, making(4)), 4);
}

TYPED_TEST(StateVectorContract, RacingThreadsCreateEachIdOnce) {
  constexpr int ids = 300;
  std::atomic<int> creations = 0;
  test::run_together(4, [&](int) {
    for (int id = 0; id < ids; ++id) {
      const auto create = [&] {
        ++creations;
        if (id % 50 == 0) std::this_thread::yield();
        return making(id)();
      };
      ASSERT_EQ(obtain(this->vector, static_cast<std::size_t>(id), create), id);
    }
  });
  EXPECT_EQ(creations, ids);
}

TYPED_TEST(StateVectorContract, AfterAFailureEachWaiterTriesItsOwnCreator) {
  constexpr int threads = 4;
  std::latch arrived(threads);
  int attempts = 0;  // creators of one id never overlap
  std::atomic<int> successes = 0;
  test::run_together(threads, [&](int) {
    auto snapshot = this->vector.snapshot();
    const auto last_succeeds = [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return making(++attempts == threads ? 9 : nothing)();
    };
    arrived.arrive_and_wait();
    if (this->vector.get_or_create(snapshot, 0, last_succeeds)) ++successes;
  });
  EXPECT_EQ(attempts, threads);
  EXPECT_EQ(successes, 1);
}

TYPED_TEST(StateVectorContract, ASlowCreatorHoldsUpNobodyElse) {
  if (!has<TypeParam>(independent_creation)) GTEST_SKIP() << "not declared";
  const auto create = [&] {
    std::thread([&] { EXPECT_EQ(obtain(this->vector, 3000, making(2)), 2); }).join();
    return making(1)();
  };
  EXPECT_EQ(obtain(this->vector, 0, create), 1);
}

TYPED_TEST(StateVectorContract, ACreatorMayUseTheVector) {
  if (!has<TypeParam>(nested_creation)) GTEST_SKIP() << "not declared";
  const auto create = [&] {
    EXPECT_EQ(obtain(this->vector, 0, making(5)), nothing);
    return making(obtain(this->vector, 3000, making(1)) + 1)();
  };
  EXPECT_EQ(obtain(this->vector, 0, create), 2);
}

TYPED_TEST(StateVectorContract, TheLargestIdIsRefused) {
  if (!has<TypeParam>(refuses_huge_ids)) GTEST_SKIP() << "not declared";
  obtain(this->vector, 0, making(1));
  EXPECT_EQ(obtain(this->vector, SIZE_MAX, making(2)), nothing);
  EXPECT_EQ(look_up(this->vector, 0), 1);
}

TYPED_TEST(StateVectorContract, AgreesWithAMap) {
  using Step = std::tuple<std::uint8_t, std::uint8_t>;
  EXPECT_TRUE(rc::check([](const std::vector<Step>& steps) {
    const test::LiveCount alive;
    TypeParam subject;
    std::map<std::size_t, std::int64_t> model;
    std::int64_t fresh = 0;
    for (const auto& [action, place] : steps) {
      const std::size_t id = std::size_t{1} << place % 12;
      ++fresh;
      if (action % 4 < 2) RC_ASSERT(obtain(subject, id, making(fresh)) == model.emplace(id, fresh).first->second);
      if (action % 4 == 2) obtain(subject, id, making(nothing));
      if constexpr (HasErase<TypeParam>) {
        if (action % 4 == 3) RC_ASSERT(erase_id(subject, id) == (model.erase(id) == 1));
      }
      RC_ASSERT(look_up(subject, id) == (model.contains(id) ? model.at(id) : nothing));
      RC_ASSERT(alive() == std::ssize(model));
    }
  }));
}

TYPED_TEST(StateVectorErase, AnErasedValueLivesExactlyAsLongAsTheSnapshotsThatMayReachIt) {
  std::optional older(this->vector.snapshot());
  obtain(this->vector, 0, making(1));
  const Counted* erased = this->vector.get(*older, 0);
  EXPECT_TRUE(erase_id(this->vector, 0));
  EXPECT_FALSE(erase_id(this->vector, 0));
  EXPECT_EQ(look_up(this->vector, 0), nothing);
  EXPECT_EQ(obtain(this->vector, 0, making(2)), 2);
  EXPECT_EQ(erased->value(), 1);
  EXPECT_EQ(this->live(), 2);
  older.reset();
  EXPECT_EQ(this->live(), 1);
}

TYPED_TEST(StateVectorErase, IndexingKeepsAnErasedValueAlive) {
  obtain(this->vector, 0, making(1));
  std::jthread eraser;
  {
    const auto indexed = this->vector[0];
    eraser = std::jthread([&] { EXPECT_TRUE(erase_id(this->vector, 0)); });
    // The reference's result holds its lock, so there the erasure has to wait.
    if (!std::is_same_v<TypeParam, Reference<Counted>>) eraser.join();
    EXPECT_EQ(value_of(indexed), 1);
  }
  eraser = {};
  EXPECT_EQ(this->live(), 0);
}

TYPED_TEST(StateVectorErase, OneSnapshotMayOutlastManyErasures) {
  std::optional older(this->vector.snapshot());
  for (int i = 0; i < 30'000; ++i) {
    obtain(this->vector, 0, making(i));
    erase_id(this->vector, 0);
  }
  older.reset();
  EXPECT_EQ(this->live(), 0);
}

TYPED_TEST(StateVectorErase, ReadersRaceWithErasure) {
  test::run_together(4, [&](int thread) {
    for (int i = 0; i < 1500; ++i) {
      const int id = i % 3;
      auto snapshot = this->vector.snapshot();
      const Counted* value = this->vector.get_or_create(snapshot, static_cast<std::size_t>(id), making(id));
      if (thread % 2 == 0) this->vector.erase(snapshot, static_cast<std::size_t>(id));
      ASSERT_EQ(value->value(), id);
    }
  });
}

TYPED_TEST(StateVectorErase, AFailedAllocationChangesNothing) {
  static_assert(has<TypeParam>(survives_allocation_failure));
  constexpr std::size_t id = 5000;
  obtain(this->vector, 0, making(1));
  for (int life = 0; life < 2; ++life) {
    for (std::size_t nth = 1; test::fail_allocation(nth, [&] { obtain(this->vector, id, making(2)); }); ++nth) {
      ASSERT_EQ(look_up(this->vector, id), nothing);
      ASSERT_EQ(this->live(), 1);
    }
    for (std::size_t nth = 1; test::fail_allocation(nth, [&] { erase_id(this->vector, id); }); ++nth) {
      ASSERT_EQ(look_up(this->vector, id), 2);
    }
  }
  EXPECT_EQ(look_up(this->vector, id), nothing);
  EXPECT_EQ(look_up(this->vector, 0), 1);
}

}  // namespace
}  // namespace stressprim::state_vector::detail
