// How a command ends.
#pragma once

#include <stdexcept>

namespace stressprim::results {

enum class Exit { passed = 0, failed = 1, bad_input = 2, regressed = 3, inconclusive = 4, error = 5 };

// Bad usage or input (Exit::bad_input). The message names the cause and, for a file, the place.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file could not be written (Exit::error).
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stressprim::results
