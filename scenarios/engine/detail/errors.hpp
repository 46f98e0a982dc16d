// What a scenario throws to end a case.
#pragma once

#include <stdexcept>
#include <string>

namespace stressprim::engine {

// The code under test broke its contract: the case fails and has no speed.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// From a workload's constructor: this implementation cannot run these parameters, so the case is skipped.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The user's input or choice of parameters is wrong: the command ends before any work starts.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The harness could not do its job, through no fault of the code under test.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void violate(const char* message) { throw Violation(message); }

// An invariant that is cheap enough for a timed loop.
inline void require(bool holds, const char* otherwise) {
  if (!holds) [[unlikely]] {
    violate(otherwise);
  }
}

}  // namespace stressprim::engine
