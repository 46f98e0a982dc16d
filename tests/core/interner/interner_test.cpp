// What only `core` offers. The contract that it shares with others is tested in tests/scenarios/interner.
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <latch>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/core/interner.hpp>

#include "support/counted.hpp"
#include "support/failing_allocation.hpp"
#include "support/threads.hpp"

namespace stressprim::interner_test {

using TypeId = Interner::TypeId;

struct Number {
  using Key = int;
  static std::size_t hash(int key) { return static_cast<std::size_t>(key); }
  explicit Number(int key) : value(key) {}
  Number(const Number&) = delete;
  ~Number() {
    if (on_destruction) on_destruction();
  }
  bool operator==(int key) const { return value.value() == key; }

  test::Counted value;
  std::function<void()> on_destruction;
};

struct Name {
  using Key = std::string_view;
  static std::size_t hash(Key key) { return std::hash<Key>{}(key); }
  explicit Name(Key key) : text(key) {}
  bool operator==(Key key) const { return text == key; }
  std::string text;
};

// An array of `rank` dimensions, whose element is interned too. All ranks have one hash.
struct Array {
  using Key = int;
  static std::size_t hash(int /*rank*/) { return 0; }
  static Expected<Array> create(Interner& interner, int rank) {
    if (rank < 0) return failure(ErrorCode::invalid_argument, "negative rank");
    if (rank == 0) return Array{0, nullptr};
    return interner.get<Array>(rank - 1).map([&](const Array* element) { return Array{rank, element}; });
  }
  bool operator==(int key) const { return rank == key; }

  int rank;
  const Array* element;
};

template <int N>
struct Tag {};

class InternerCore : public testing::Test {
 protected:
  InternerCore() { interner.register_type<Number>(); }

  const test::LiveCount live;
  Interner interner;
};

// Among them are the neighbours of the wanted byte, from which a subtraction would borrow.
TEST(InternerTags, EqualBytesFindsExactlyTheEqualOnes) {
  constexpr std::uint8_t wanted = 0x80;
  constexpr std::array<std::uint64_t, 4> bytes{wanted, 0x00, 0x81, 0xff};
  for (unsigned choices = 0; choices < 1U << 16; ++choices) {
    std::uint64_t word = 0;
    unsigned expected = 0;
    for (unsigned place = 0; place < 8; ++place) {
      const std::uint64_t byte = bytes.at(choices >> 2 * place & 3);
      word |= byte << 8 * place;
      expected |= (byte == wanted ? 1U : 0U) << place;
    }
    ASSERT_EQ(detail::equal_bytes(word, wanted), expected) << std::hex << word;
  }
}

TEST_F(InternerCore, ErrorsNameTheType) {
  EXPECT_EQ(interner.get<Name>("x").error(),
            (Error{ErrorCode::not_found, "type 'stressprim::interner_test::Name' is not registered"}));
  EXPECT_EQ(interner.singleton<Tag<1>>().error(),
            (Error{ErrorCode::not_found, "type 'stressprim::interner_test::Tag<1>' is not registered"}));
  ASSERT_TRUE(interner.register_singleton<Tag<1>>());
  EXPECT_EQ(interner.register_singleton<Tag<1>>().error(),
            (Error{ErrorCode::already_exists, "type 'stressprim::interner_test::Tag<1>' is already registered"}));
}

TEST_F(InternerCore, OneStorageServesManyIds) {
  std::set<const Number*> objects{interner.get<Number>(7).value()};
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (interner.register_type<Number, Tag<N>>(), ...);
    (objects.insert(interner.get<Number, Tag<N>>(7).value()), ...);
    (objects.insert(interner.get<Number, Tag<N>>(7).value()), ...);
  }(std::make_integer_sequence<int, 20>{});
  EXPECT_EQ(objects.size(), 21U);
}

TEST_F(InternerCore, AKeyMayBeAViewAndAHitAllocatesNothing) {
  interner.register_type<Name>();
  std::string text(100, 'a');
  const Name* name = interner.get<Name>(text).value();
  text.assign(100, 'b');
  const std::string again(100, 'a');
  const std::size_t allocations = test::allocation_count();
  const Name* hit = interner.get<Name>(again).value();
  EXPECT_EQ(test::allocation_count(), allocations);
  EXPECT_EQ(hit, name);
}

TEST_F(InternerCore, KeepsAMoveOnlyKeyAsLongAsItsObject) {
  struct Borrower {
    using Key = test::Counted;
    static std::size_t hash(const Key& key) { return std::hash<Key>{}(key); }
    explicit Borrower(const Key& key) : key(key) {}
    bool operator==(const Key& other) const { return key == other; }
    const Key& key;
  };
  {
    Interner local;
    local.register_type<Borrower>();
    EXPECT_FALSE(local.get<Borrower>(test::Counted(5), [](Borrower&) -> Expected<void> { return failure("no"); }));
    const Borrower* first = local.get<Borrower>(test::Counted(5)).value();
    EXPECT_EQ(local.get<Borrower>(test::Counted(5)), first);
    EXPECT_EQ(first->key.value(), 5);
    EXPECT_EQ(live(), 1);
  }
  EXPECT_EQ(live(), 0);
}

TEST_F(InternerCore, AlignsLargeObjects) {
  struct alignas(4096) Page : Number {
    using Number::Number;
    char bytes[100'000];
  };
  interner.register_type<Page>();
  for (int key = 0; key < 20; ++key) {
    ASSERT_TRUE(interner.get<Number>(key));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(interner.get<Page>(key).value()) % alignof(Page), 0U);
  }
}

TEST_F(InternerCore, CreateMayFailOrInternKeysOfTheSameHash) {
  interner.register_type<Array>();
  EXPECT_EQ(interner.get<Array>(-1).error(), (Error{ErrorCode::invalid_argument, "negative rank"}));
  const Array* array = interner.get<Array>(100).value();
  for (int rank = 100; rank >= 0; --rank, array = array->element) ASSERT_EQ(interner.get<Array>(rank), array);
}

TEST_F(InternerCore, AskingForTheObjectUnderConstructionIsAnError) {
  const auto own_key = [&](Number&) { return interner.get<Number>(1).map([](const Number*) {}); };
  EXPECT_EQ(interner.get<Number>(1, own_key).error().code, ErrorCode::recursive);
  EXPECT_TRUE(interner.get<Number>(1));
  EXPECT_TRUE(interner.register_singleton<Tag<0>>([&](Tag<0>&) {
    EXPECT_EQ(interner.register_singleton<Tag<0>>().error().code, ErrorCode::recursive);
    EXPECT_FALSE(interner.singleton<Tag<0>>());
  }));
}

TEST_F(InternerCore, AFailedSingletonStaysUnregistered) {
  EXPECT_EQ(
      interner.register_singleton<Tag<0>>([](Tag<0>&) -> Expected<void> { return failure("no"); }).error().message,
      "no");
  EXPECT_FALSE(interner.singleton<Tag<0>>());
  EXPECT_TRUE(interner.register_singleton<Tag<0>>());
}

TEST_F(InternerCore, RepeatedFailuresUseNoMoreMemory) {
  const auto refuse = [](Number&) -> Expected<void> { return failure("no"); };
  ASSERT_FALSE(interner.get<Number>(1, refuse));
  const std::size_t allocations = test::allocation_count();
  for (int attempt = 0; attempt < 2000; ++attempt) ASSERT_FALSE(interner.get<Number>(1, refuse));
  EXPECT_EQ(test::allocation_count(), allocations);
  EXPECT_EQ(live(), 0);
}

TEST_F(InternerCore, AFailedAllocationChangesNothing) {
  for (std::size_t nth = 1;; ++nth) {
    Interner fresh;
    if (!test::fail_allocation(nth, [&] { fresh.register_type<Name>(); })) break;
    EXPECT_FALSE(fresh.get<Name>("x"));
  }
  constexpr int keys = 2000;
  std::vector<const Number*> objects(keys);
  int failures = 0;
  for (int key = 0; key < keys; ++key) {
    const auto get = [&] { objects[key] = interner.get<Number>(key).value(); };
    for (std::size_t nth = 1; test::fail_allocation(nth, get); ++nth, ++failures) ASSERT_EQ(live(), key);
  }
  EXPECT_GT(failures, 0);
  for (int key = 0; key < keys; ++key) ASSERT_EQ(interner.get<Number>(key), objects[key]);
}

TEST_F(InternerCore, DestructorsRunNewestFirstAndFindOnlyWhatIsLeft) {
  std::vector<int> order;
  {
    Interner local;
    local.register_type<Number>();
    for (int key = 0; key < 4; ++key) {
      const auto look_around = [&, key] {
        order.push_back(key);
        for (int other = 0; other < 5; ++other) EXPECT_EQ(local.get<Number>(other).has_value(), other < key);
      };
      ASSERT_TRUE(local.get<Number>(key, [&](Number& number) { number.on_destruction = look_around; }));
    }
  }
  EXPECT_EQ(order, (std::vector{3, 2, 1, 0}));
  EXPECT_EQ(live(), 0);
}

TEST_F(InternerCore, WaitersSleepAndOneTakesOverAfterAFailure) {
  constexpr std::chrono::milliseconds slowness{200};
  constexpr int waiters = 3;
  std::latch claimed(1);
  std::atomic<int> takeovers{0};
  const std::clock_t start = std::clock();
  test::run_together(1 + waiters, [&](int thread) {
    if (thread == 0) {
      EXPECT_FALSE(interner.get<Number>(1, [&](Number&) -> Expected<void> {
        claimed.count_down();
        std::this_thread::sleep_for(slowness);
        return failure("no");
      }));
      return;
    }
    claimed.wait();
    EXPECT_TRUE(interner.get<Number>(1, [&](Number&) { ++takeovers; }));
  });
  EXPECT_EQ(takeovers, 1);
  // Processor time, which a loaded machine does not add to.
  const std::chrono::duration<double> burnt(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  EXPECT_LT(burnt, slowness / 2);
}

TEST_F(InternerCore, ARunTimeIdMakesATypeOfItsOwn) {
  constexpr int ids = 300;
  std::set<const Number*> objects{interner.get<Number>(7).value()};
  for (int id = 0; id < ids; ++id) {
    EXPECT_EQ(interner.get<Number>(TypeId(id), 7).error().message,
              "type 'stressprim::interner_test::Number' with id " + std::to_string(id) + " is not registered");
    interner.register_type<Number>(TypeId(id));
    objects.insert(interner.get<Number>(TypeId(id), 7).value());
  }
  for (int id = 0; id < ids; ++id) {
    interner.register_type<Number>(TypeId(id));
    objects.insert(interner.get<Number>(TypeId(id), 7, [](Number&) { ADD_FAILURE(); }).value());
  }
  EXPECT_EQ(objects.size(), ids + 1U);
  EXPECT_EQ(interner.get<Name>(TypeId(1), "a").error().code, ErrorCode::not_found);
}

TEST_F(InternerCore, MethodsHaveAddressesAndAKeyMayBeAReference) {
  struct ByReference : Name {
    using Key = const std::string&;
    using Name::Name;
  };
  std::invoke(&Interner::register_type<ByReference>, interner);
  EXPECT_EQ(interner.get<ByReference>("x").value()->text, "x");
  EXPECT_FALSE(std::invoke(&Interner::singleton<int>, interner));
}

TEST_F(InternerCore, ARunTimeIdNamesASingleton) {
  const TypeId first(&live);
  const TypeId second(&interner);
  EXPECT_EQ(interner.singleton<int>(first).error().code, ErrorCode::not_found);
  const int* one = interner.register_singleton<int>(first, [](int& value) { value = 1; }).value();
  EXPECT_NE(interner.register_singleton<int>(second).value(), one);
  EXPECT_EQ(interner.register_singleton<int>(first).error().code, ErrorCode::already_exists);
  EXPECT_EQ(interner.singleton<int>(first), one);
  EXPECT_EQ(*one, 1);
  EXPECT_FALSE(interner.singleton<int>());
}

TEST_F(InternerCore, RunTimeIdsMayBeRegisteredWhileOthersAreUsed) {
  constexpr int ids = 100;
  std::vector<std::atomic<const Number*>> objects(ids);
  test::run_together(4, [&](int thread) {
    for (int turn = 0; turn < ids; ++turn) {
      const auto id = static_cast<std::size_t>((turn + 25 * thread) % ids);
      interner.register_type<Number>(TypeId(id));
      const Number* object = interner.get<Number>(TypeId(id), 1).value();
      const Number* earlier = objects[id].exchange(object);
      EXPECT_TRUE(earlier == nullptr || earlier == object);
    }
  });
}

}  // namespace stressprim::interner_test
