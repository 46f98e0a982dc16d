// Lets a LazyConfig hold protobuf messages. Include it wherever one is named to a LazyConfig, and link libprotobuf.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>

#include <stressprim/core/error.hpp>
#include <stressprim/core/lazy_config.hpp>

namespace stressprim {

// Prints compact JSON with field names as declared and with defaults. A singular string or bytes field named
// `opaque_metadata` takes text that does not parse; for another name, derive a ConfigCodec and hide `keep_opaque`.
template <std::derived_from<google::protobuf::Message> Message>
struct ProtobufCodec {
  static Expected<Message> parse(std::string_view text) {
    Expected<Message> message;
    const auto status = google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &*message);
    if (!status.ok()) return failure(ErrorCode::conversion_failed, status.ToString());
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

}  // namespace stressprim
