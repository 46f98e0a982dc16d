// What the threads of one round did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <stressprim/scenarios/check/detail/program.hpp>

namespace stressprim::check {

inline constexpr std::uint64_t never = UINT64_MAX;

// The status of a call that an unexpected exception left. Its round has failed, so no model ever sees it.
inline constexpr int threw = -3;

struct Event {
  Call call;
  Result result;
  std::uint64_t called = 0;        // stamps rise with time, and no two are equal
  std::uint64_t returned = never;  // a call that never returned may have taken effect, with `result`, or not
  std::uint32_t thread = 0;
  std::uint32_t id = 0;  // the recorder's own, which finds it again in a counterexample
};

struct History {
  Config config;
  std::vector<Event> events;  // in any order; those that ended as `skipped` are passed over
};

}  // namespace stressprim::check
