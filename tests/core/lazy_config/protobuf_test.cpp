#include <string>

#include <google/protobuf/descriptor.pb.h>
#include <gtest/gtest.h>
#include <test_config.pb.h>

#include <stressprim/core/lazy_config_protobuf.hpp>

namespace stressprim::test {
namespace {

TEST(ProtobufCodec, PrintsCompactlyWithDeclaredNamesAndDefaults) {
  KernelConfig message;
  message.set_block_size(32);
  const std::string expected = R"({"block_size":"32","is_fused":false,"tile_sizes":[]})";
  EXPECT_EQ(config_text(message).value(), expected);
  EXPECT_EQ(LazyConfig::of(message).text().value(), expected);
}

TEST(ProtobufCodec, ParsesOnFirstReadAndKeepsTheTextUntilAChange) {
  const std::string supplied = R"({ "block_size": "4", "tile_sizes": [1, 2] })";
  LazyConfig config(supplied);
  EXPECT_EQ(config.get<KernelConfig>().value()->tile_sizes_size(), 2);
  EXPECT_EQ(config.text().value(), supplied);
  EXPECT_EQ(config.get<CallConfig>().error().code, ErrorCode::wrong_type);

  ASSERT_TRUE(config.apply<KernelConfig>([](KernelConfig& message) { message.set_is_fused(true); }));
  EXPECT_EQ(config.text().value(), R"({"block_size":"4","is_fused":true,"tile_sizes":[1,2]})");
}

TEST(ProtobufCodec, UnknownFieldsAndDeepTextAreParseErrors) {
  EXPECT_EQ(LazyConfig(R"({"colour":1})").get<KernelConfig>().error().code, ErrorCode::conversion_failed);
  EXPECT_EQ(LazyConfig(R"({"tile_sizes":)" + std::string(100'000, '[')).get<KernelConfig>().error().code,
            ErrorCode::conversion_failed);
}

TEST(ProtobufCodec, OpaqueTextMovesIntoTheFieldForIt) {
  LazyConfig config("ab,bc->ac");
  EXPECT_EQ(config.apply<KernelConfig>([](KernelConfig&) {}).error().code, ErrorCode::conversion_failed);
  ASSERT_TRUE(config.apply<CallConfig>([](CallConfig& message) { message.set_retry_count(2); }));
  EXPECT_EQ(config.get<CallConfig>().value()->opaque_metadata(), "ab,bc->ac");
  EXPECT_EQ(config.get<CallConfig>().value()->retry_count(), 2);
}

TEST(ProtobufCodec, AMessageThatLacksARequiredFieldHasNoText) {
  const google::protobuf::UninterpretedOption::NamePart incomplete;
  EXPECT_EQ(config_text(incomplete).error().code, ErrorCode::conversion_failed);
}

TEST(ProtobufCodec, ANulByteDoesNotEndTheText) {
  using namespace std::string_literals;
  EXPECT_FALSE(LazyConfig("{}\0garbage"s).get<KernelConfig>());
}

}  // namespace
}  // namespace stressprim::test
