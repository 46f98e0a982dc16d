// How the primitives report failure: as a value. An exception from a caller's own function passes through unchanged.
#pragma once

#include <string>
#include <utility>

#include <tl/expected.hpp>

namespace stressprim {

enum class ErrorCode {
  failed,             // a caller's creator or function said so
  recursive,          // a creator asked for the very thing that it is creating
  not_found,          // no such id, or an unregistered type
  already_exists,     // registered twice
  invalid_argument,   // out of range
  wrong_type,         // not the type that the object holds
  empty,              // the object holds nothing
  conversion_failed,  // text did not parse, or a value could not be written as text
};

struct Error {
  ErrorCode code = ErrorCode::failed;
  std::string message;

  friend bool operator==(const Error&, const Error&) = default;
};

template <class T>
using Expected = tl::expected<T, Error>;

// What a function that returns any `Expected` returns to fail.
[[nodiscard]] inline tl::unexpected<Error> failure(ErrorCode code, std::string message) {
  return tl::unexpected<Error>(Error{code, std::move(message)});
}

[[nodiscard]] inline tl::unexpected<Error> failure(std::string message) {
  return failure(ErrorCode::failed, std::move(message));
}

}  // namespace stressprim
