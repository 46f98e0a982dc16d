// GCC keeps private types apart by itself, so most of this bites in the builds with Clang.
#include <cstddef>

#include <gtest/gtest.h>

#include <stressprim/core/detail/type_identity.hpp>

#include "types.hpp"

namespace identity {
namespace {

using stressprim::detail::is_private_type_name;
using stressprim::detail::same_type;

struct TypeIdentity : testing::Test {
  TypeIdentity() { fill(theirs); }

  Library theirs;
};

TEST_F(TypeIdentity, OneTypeInTwoLibrariesIsOne) {
  const Types ours = shared_types();
  for (std::size_t index = 0; index < ours.size(); ++index) {
    ASSERT_NE(ours[index], theirs.shared_types[index]) << "the library should have a type_info of its own";
    for (std::size_t other = 0; other < ours.size(); ++other) {
      EXPECT_EQ(same_type(*ours[index], *theirs.shared_types[other]), index == other) << ours[index]->name();
    }
  }
}

TEST_F(TypeIdentity, PrivateTypesOfOneNameAreTwo) {
  const Types ours = private_types();
  for (std::size_t index = 0; index < ours.size(); ++index) {
    EXPECT_TRUE(same_type(*ours[index], *ours[index]));
    EXPECT_FALSE(same_type(*ours[index], *theirs.private_types[index])) << ours[index]->name();
  }
}

TEST_F(TypeIdentity, AConfigTellsThemApart) {
  for (int read = 0; read < 2; ++read) {
    EXPECT_TRUE(theirs.shared_config.get<Of<L2Cache>>());
    EXPECT_FALSE(theirs.private_config.get<Of<L2Cache>>());
    EXPECT_FALSE(theirs.private_config.get<Of<Unnamed>>());
  }
}

TEST_F(TypeIdentity, AnInternerTellsThemApart) {
  EXPECT_TRUE(theirs.interner.singleton<L2Cache>());
  EXPECT_FALSE(theirs.interner.singleton<LocalToStatic>());
}

TEST(PrivateTypeNames, AreToldFromThoseThatOnlyResembleThem) {
  for (const char* name : {"N12_GLOBAL__N_11SE", "ZL5setupvE1S", "ZN2nsL5setupEiE1S", "3$_0", "Zlt1AS_E1S",
                           "4PairILi5EZL1fvE1SE", "4WithIXadL_ZL1xEEE", "ZL1f1EE1S"}) {
    EXPECT_TRUE(is_private_type_name(name)) << name;
  }
  for (const char* name : {"i", "7L2Cache", "4WithIL5Level1EE", "Z5setupvE1S", "10cooperatorIiE", "ZNK1FclEvE1S"}) {
    EXPECT_FALSE(is_private_type_name(name)) << name;
  }
}

}  // namespace
}  // namespace identity
