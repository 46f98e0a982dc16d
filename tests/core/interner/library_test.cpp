#include "library.hpp"

#include <gtest/gtest.h>

namespace interner_library {
namespace {

TEST(InternerAcrossLibraries, SharesParametricTypes) {
  ASSERT_NE(&width_type(), &typeid(Width)) << "the library should have a type_info of its own";
  stressprim::Interner interner;
  EXPECT_FALSE(width(interner, 8));
  interner.register_type<Width>();
  const Width* ours = interner.get<Width>(8).value();
  EXPECT_EQ(width(interner, 8), ours);
  const Width* theirs = width(interner, 16).value();
  EXPECT_EQ(interner.get<Width>(16), theirs);
}

TEST(InternerAcrossLibraries, SharesSingletons) {
  stressprim::Interner interner;
  const Unit* theirs = register_unit(interner).value();
  EXPECT_EQ(interner.singleton<Unit>(), theirs);
  EXPECT_EQ(interner.register_singleton<Unit>().error().code, stressprim::ErrorCode::already_exists);
}

TEST(InternerAcrossLibraries, KeepsPrivateTypesOfOneNameApart) {
  stressprim::Interner interner;
  ASSERT_TRUE(register_private(interner));
  EXPECT_FALSE(interner.singleton<Private>());
  EXPECT_TRUE(interner.register_singleton<Private>());
}

// The library's first lookup of a type takes the slow path, which must still find what exists.
TEST(InternerAcrossLibraries, ADestructorFindsItsPartThroughAnotherLibrary) {
  struct Whole {
    ~Whole() { *found = width(*interner, 8).value_or(nullptr) == part; }
    stressprim::Interner* interner;
    const Width* part;
    bool* found;
  };
  bool found = false;
  {
    stressprim::Interner interner;
    interner.register_type<Width>();
    const Width* part = interner.get<Width>(8).value();
    ASSERT_TRUE(interner.register_singleton<Whole>([&](Whole& whole) {
      whole.interner = &interner;
      whole.part = part;
      whole.found = &found;
    }));
  }
  EXPECT_TRUE(found);
}

}  // namespace
}  // namespace interner_library
