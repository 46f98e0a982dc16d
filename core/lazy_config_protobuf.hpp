// Lets a LazyConfig hold protobuf messages, named by their class or by any `Message&` of their type. Include it
// wherever one is named to a LazyConfig, and link libprotobuf.
#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>

#include <stressprim/core/error.hpp>
#include <stressprim/core/lazy_config.hpp>

namespace stressprim {
namespace detail {

inline Expected<void> parse_message(std::string_view text, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (!status.ok()) return failure(ErrorCode::conversion_failed, status.ToString());
  return {};
}

}  // namespace detail

// Prints compact JSON with field names as declared and with defaults. A singular string or bytes field named
// `opaque_metadata` takes text that does not parse; for another name, derive a ConfigCodec and hide `keep_opaque`.
template <std::derived_from<google::protobuf::Message> Message>
struct ProtobufCodec {
  static Expected<Message> parse(std::string_view text) {
    Expected<Message> message;
    if (Expected<void> parsed = detail::parse_message(text, *message); !parsed)
      return tl::unexpected(std::move(parsed.error()));
    return message;
  }

  static Expected<std::string> print(const Message& message) {
    // Protobuf itself aborts on this in a debug build.
    if (!message.IsInitialized()) {
      return failure(ErrorCode::conversion_failed,
                     "required fields are missing: " + message.InitializationErrorString());
    }
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
    options.always_print_fields_with_no_presence = true;
#else
    options.always_print_primitive_fields = true;
#endif
    std::string text;
    const auto status = google::protobuf::util::MessageToJsonString(message, &text, options);
    if (!status.ok()) return failure(ErrorCode::conversion_failed, status.ToString());
    return text;
  }

  static bool keep_opaque(Message& message, std::string_view text) {
    using Field = google::protobuf::FieldDescriptor;
    const Field* field = message.GetDescriptor()->FindFieldByName("opaque_metadata");
    if (field == nullptr || field->is_repeated() || field->cpp_type() != Field::CPPTYPE_STRING) return false;
    message.GetReflection()->SetString(&message, field, std::string(text));
    return true;
  }
};

template <std::derived_from<google::protobuf::Message> Message>
struct ConfigCodec<Message> : ProtobufCodec<Message> {};

namespace detail {

// It records the message's own class, so a generated message can also be read by that name.
class MessageVersion final : public PrintableVersion {
  using Message = google::protobuf::Message;

 public:
  explicit MessageVersion(std::unique_ptr<Message>&& message, ConfigRef source = nullptr)
      : PrintableVersion(class_of(*message), dynamic_cast<const void*>(message.get()), std::move(source)),
        message_(std::move(message)) {}

  Message& value() noexcept { return *message_; }

  const void* value_as_base(const std::type_info& base) const noexcept override {
    return is_type<Message>(&base) ? message_.get() : nullptr;
  }

 private:
  static const std::type_info& class_of(const Message& message) { return typeid(message); }

  Expected<std::string> print() const override { return ProtobufCodec<Message>::print(*message_); }

  const std::unique_ptr<Message> message_;
};

// Two messages are of one type if they have the same descriptor. It always converts as `ProtobufCodec` does.
template <std::derived_from<google::protobuf::Message> Like>
struct RunTimeConfigType<Like> {
  using Value = google::protobuf::Message;
  using Draft = std::unique_ptr<Value>;
  using Version = MessageVersion;

  const Value* value_in(const ConfigVersion& version) const {
    const auto* value = static_cast<const Value*>(version.value_as_base(typeid(Value)));
    return value != nullptr && value->GetDescriptor() == like.GetDescriptor() ? value : nullptr;
  }

  Expected<Draft> parse(std::string_view text) const {
    Draft message(like.New());
    return parse_message(text, *message).map([&] { return std::move(message); });
  }

  static Draft copy(const Value& value) {
    Draft message(value.New());
    message->CopyFrom(value);
    return message;
  }

  Expected<Draft> make_default() const { return Draft(like.New()); }
  static void assign(Value& target, const Value& value) { target.CopyFrom(value); }

  static constexpr bool may_keep_opaque = true;
  static bool keep_opaque(Draft& message, std::string_view text) {
    return ProtobufCodec<Value>::keep_opaque(*message, text);
  }

  const Value& like;
};

}  // namespace detail
}  // namespace stressprim
