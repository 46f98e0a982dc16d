#include <string>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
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

using google::protobuf::Message;

KernelConfig kernel_of(int block_size) {
  KernelConfig message;
  message.set_block_size(block_size);
  return message;
}

void set_block_size(Message& message, int size) {
  message.GetReflection()->SetInt64(&message, message.GetDescriptor()->FindFieldByName("block_size"), size);
}

TEST(ProtobufAtRunTime, HoldsACopyThatFillsComparesAndIsCopied) {
  KernelConfig original = kernel_of(32);
  const Message& erased = original;
  const LazyConfig config = LazyConfig::of(erased);
  EXPECT_EQ(config_text(erased).value(), config.text().value());
  const std::unique_ptr<Message> clone = clone_config_value(&erased).value();
  original.set_block_size(1);

  KernelConfig target;
  target.add_tile_sizes(9);
  ASSERT_TRUE(LazyConfig(config).fill(static_cast<Message&>(target)));
  EXPECT_EQ(target.SerializeAsString(), kernel_of(32).SerializeAsString());
  EXPECT_EQ(config, LazyConfig::of(*clone));
  EXPECT_NE(config, LazyConfig::of(erased));
  EXPECT_EQ(clone_config_value<Message>(nullptr).value(), nullptr);
}

TEST(ProtobufAtRunTime, AgreesWithTheTypeNamedAtCompileTime) {
  const KernelConfig like;
  const Message& erased = like;
  for (LazyConfig config :
       {LazyConfig::of(kernel_of(4)), LazyConfig::of<Message>(kernel_of(4)), LazyConfig(R"({"block_size":4})")}) {
    EXPECT_EQ(config.read(erased, [](const Message& message) { return message.ByteSizeLong(); }).value(), 2U);
    EXPECT_EQ(config.get<KernelConfig>().value()->block_size(), 4);
    ASSERT_TRUE(config.apply(erased, [](Message& message) { set_block_size(message, 5); }));
    ASSERT_TRUE(
        config.apply<KernelConfig>([](KernelConfig& message) { message.set_block_size(message.block_size() + 1); }));
    EXPECT_EQ(config, LazyConfig::of(kernel_of(6)));
  }
}

TEST(ProtobufAtRunTime, AnErrorLeavesTargetAndConfigAsTheyWere) {
  CallConfig other;
  other.set_retry_count(3);
  Message& erased = other;
  LazyConfig config = LazyConfig::of<Message>(kernel_of(4));
  EXPECT_EQ(config.fill(erased).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(config.apply(erased, [](Message&) {}).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(config.get<CallConfig>().error().code, ErrorCode::wrong_type);
  EXPECT_EQ(LazyConfig::of(7).fill(erased).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(LazyConfig(R"({"retry_count":1,"colour":1})").fill(erased).error().code, ErrorCode::conversion_failed);
  EXPECT_EQ(other.retry_count(), 3);
  EXPECT_FALSE(
      config.apply(kernel_of(0), [](Message& message) -> Expected<void> { return message.Clear(), failure("no"); }));
  EXPECT_EQ(config, LazyConfig::of(kernel_of(4)));
}

TEST(ProtobufAtRunTime, AnEmptyConfigClearsTheTargetAndOpaqueTextIsKept) {
  CallConfig target;
  target.set_retry_count(3);
  ASSERT_TRUE(LazyConfig().fill(target));
  EXPECT_EQ(target.retry_count(), 0);
  LazyConfig config("ab,bc->ac");
  ASSERT_TRUE(config.apply(target, [](Message&) {}));
  ASSERT_TRUE(config.fill(target));
  EXPECT_EQ(target.opaque_metadata(), "ab,bc->ac");
}

TEST(ProtobufAtRunTime, TellsApartTypesThatHaveNoClass) {
  google::protobuf::FileDescriptorProto file;
  KernelConfig::descriptor()->file()->CopyTo(&file);
  google::protobuf::DescriptorPool pool;
  const google::protobuf::FileDescriptor* types = pool.BuildFile(file);
  google::protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<Message> kernel(factory.GetPrototype(types->message_type(0))->New());
  const std::unique_ptr<Message> call(factory.GetPrototype(types->message_type(1))->New());

  const LazyConfig config(R"({"block_size":8})");
  ASSERT_TRUE(config.fill(*kernel));
  EXPECT_EQ(kernel->SerializeAsString(), kernel_of(8).SerializeAsString());
  EXPECT_EQ(config.fill(*call).error().code, ErrorCode::wrong_type);
  EXPECT_EQ(LazyConfig::of(*kernel), LazyConfig::of(kernel_of(8)));
}

}  // namespace
}  // namespace stressprim::test
