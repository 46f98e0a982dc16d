// What `StateVector` offers beyond the contract that it shares with the other implementations.
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include <gtest/gtest.h>

#include <stressprim/core/state_vector.hpp>

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim {
namespace {

using test::Counted;
using Vector = StateVector<Counted>;

Counted* put(Vector& vector, std::size_t id, std::int64_t value) {
  return vector.snapshot().get_or_create(id, [&] { return Counted(value); }).value();
}

TEST(StateVector, ErrorsSayWhatWentWrong) {
  Vector vector;
  const auto snapshot = vector.snapshot();
  const auto refuse = []() -> Expected<Counted> { return failure("out of device memory"); };
  EXPECT_EQ(snapshot.get(3).error().code, ErrorCode::not_found);
  EXPECT_EQ(snapshot.erase(SIZE_MAX).error().code, ErrorCode::not_found);
  EXPECT_EQ(snapshot.get_or_create(3, refuse).error(), (Error{ErrorCode::failed, "out of device memory"}));
  EXPECT_EQ(snapshot.get_or_create(Vector::max_size, refuse).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(vector.reserve(SIZE_MAX).error().code, ErrorCode::invalid_argument);
  const auto ask_again = [&]() -> Expected<Counted> {
    return tl::unexpected(snapshot.get_or_create(3, refuse).error());
  };
  EXPECT_EQ(snapshot.get_or_create(3, ask_again).error(),
            (Error{ErrorCode::recursive, "id 3 was asked for by its own creator"}));
}

TEST(StateVector, AStateIsBoundToOneId) {
  Vector vector;
  const auto snapshot = vector.snapshot();
  const auto state = snapshot.state(5);
  EXPECT_EQ(state.id(), 5U);
  EXPECT_FALSE(state.get());
  Counted* made = state.get_or_create([] { return Counted(1); }).value();
  EXPECT_EQ(state.get().value(), made);
  EXPECT_EQ(vector[5].get(), made);
  EXPECT_TRUE(state.erase());
  EXPECT_EQ(vector[5].get(), nullptr);
}

template <class T>
void expect_aligned_values() {
  StateVector<T> vector;
  const auto snapshot = vector.snapshot();
  for (const std::size_t id : {0, 1, 1}) {
    T* value = snapshot.get_or_create(id, [] { return T{}; }).value();
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(value) % alignof(T), 0U);
    EXPECT_EQ(snapshot.get(id).value(), value);
    EXPECT_TRUE(snapshot.erase(id));
  }
}

TEST(StateVector, HoldsValuesThatAreTinyLargeOveralignedOrImmovable) {
  struct alignas(64) Aligned {};
  expect_aligned_values<char>();
  expect_aligned_values<std::array<char, 5000>>();
  expect_aligned_values<Aligned>();
  expect_aligned_values<std::mutex>();
}

TEST(StateVector, ReservedIdsAndMissesNeedNoAllocation) {
  constexpr std::size_t ids = 1000;
  Vector vector;
  ASSERT_TRUE(vector.reserve(ids));
  const std::size_t before = test::allocation_count();
  for (std::size_t id = 0; id < ids; ++id) put(vector, id, 1);
  const bool found = vector.snapshot().get(ids).has_value();
  EXPECT_EQ(test::allocation_count(), before);
  EXPECT_FALSE(found);
}

TEST(StateVector, FillingCopiesNoTablePerValue) {
  constexpr std::size_t ids = 20'000;
  Vector vector;
  const std::size_t before = test::allocation_count();
  for (std::size_t id = 0; id < ids; ++id) put(vector, id, 1);
  EXPECT_LT(test::allocation_count() - before, detail::checking_build ? ids : ids / 50);
}

TEST(StateVector, ANewerSnapshotDoesNotHoldBackAnErasedValue) {
  Vector vector;
  const test::LiveCount live;
  put(vector, 0, 1);
  auto snapshot = vector.snapshot();
  ASSERT_TRUE(snapshot.erase(0));
  EXPECT_EQ(live(), 1);
  snapshot = vector.snapshot();
  EXPECT_EQ(live(), 0);
}

TEST(StateVector, ASnapshotMovesBetweenThreads) {
  Vector vector;
  const test::LiveCount live;
  const Counted* value = put(vector, 0, 7);
  std::optional<Vector::Snapshot> snapshot;
  std::thread([&] { snapshot = vector.snapshot(); }).join();
  ASSERT_TRUE(vector.snapshot().erase(0));
  EXPECT_EQ(value->value(), 7);
  snapshot.reset();
  EXPECT_EQ(live(), 0);
}

TEST(StateVector, ASharedValueOutlivesErasureAndTheVectorAndHoldsBackNoOther) {
  const test::LiveCount live;
  std::shared_ptr<Counted> erased;
  std::shared_ptr<Counted> kept;
  {
    Vector vector;
    for (const int id : {0, 1, 2, 3}) put(vector, static_cast<std::size_t>(id), id);
    EXPECT_EQ(vector.share(4), nullptr);
    erased = vector.share(1);
    kept = vector.share(2);
    EXPECT_EQ(vector.share(2), kept);
    ASSERT_TRUE(vector.snapshot().erase(0));
    ASSERT_TRUE(vector.snapshot().erase(1));
    EXPECT_EQ(live(), 3);
  }
  EXPECT_EQ(live(), 2);
  EXPECT_EQ(erased->value(), 1);
  EXPECT_EQ(kept->value(), 2);
  erased = kept = nullptr;
  EXPECT_EQ(live(), 0);
}

TEST(StateVector, AFailedShareChangesNothing) {
  const test::LiveCount live;
  for (std::size_t nth = 1, failed = 1; failed != 0; ++nth) {
    Vector vector;
    put(vector, 0, 7);
    failed = test::fail_allocation(nth, [&] { EXPECT_NE(vector.share(0), nullptr); });
    EXPECT_EQ(vector[0]->value(), 7);
  }
  EXPECT_EQ(live(), 0);
}

TEST(StateVector, SharingRacesWithErasure) {
  const test::LiveCount live;
  {
    Vector vector;
    test::run_together(3, [&](int thread) {
      for (int i = 0; i < 1000; ++i) {
        put(vector, 0, 7);
        const std::shared_ptr<Counted> kept = vector.share(0);
        if (thread == 0) static_cast<void>(vector.snapshot().erase(0));
        ASSERT_TRUE(kept == nullptr || kept->value() == 7);
      }
    });
  }
  EXPECT_EQ(live(), 0);
}

TEST(StateVector, DestructorsMayUseTheVector) {
  struct Hook {
    ~Hook() { on_destruction(); }
    std::function<void()> on_destruction;
  };
  int destroyed = 0;
  std::function<void(std::size_t)> add;
  {
    StateVector<Hook> vector;
    // Each value's destructor creates one at the id before.
    add = [&](std::size_t id) {
      const auto on_destruction = [&, id] {
        ++destroyed;
        if (id > 0) add(id - 1);
      };
      EXPECT_TRUE(vector.snapshot().get_or_create(id, [&] { return Hook{on_destruction}; }));
    };
    add(3);
    ASSERT_TRUE(vector.snapshot().erase(3));
    EXPECT_EQ(destroyed, 1);
    EXPECT_TRUE(vector[2]);
  }
  EXPECT_EQ(destroyed, 4);
}

TEST(StateVector, AnIdThatIsBeingCreatedIsAbsent) {
  Vector vector;
  const auto snapshot = vector.snapshot();
  const auto create = [&] {
    std::thread([&] { EXPECT_FALSE(snapshot.get(0) || snapshot.erase(0) || vector[0]); }).join();
    return Counted(1);
  };
  EXPECT_EQ(snapshot.get_or_create(0, create).value()->value(), 1);
}

TEST(StateVector, BuiltWithRoomItIsEmptyAndCreatesWithoutAllocating) {
  StateVector<int> vector(1000);
  const auto snapshot = vector.snapshot();
  EXPECT_FALSE(snapshot.get(999));
  EXPECT_FALSE(test::fail_allocation(1, [&] {
    for (int id = 0; id < 1000; ++id)
      EXPECT_EQ(**snapshot.get_or_create(static_cast<std::size_t>(id), [&] { return id; }), id);
  }));
  EXPECT_TRUE(snapshot.get_or_create(5000, [] { return 0; }));
  EXPECT_THROW(StateVector<int>(StateVector<int>::max_size + 1), std::invalid_argument);
}

}  // namespace
}  // namespace stressprim
