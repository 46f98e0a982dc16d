// Stresses one implementation with short random programs on fresh objects, until the time is up or one fails.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <stressprim/scenarios/check/stress/failure.hpp>
#include <stressprim/scenarios/engine/detail/registry.hpp>
#include <stressprim/scenarios/engine/workers.hpp>

namespace stressprim::check {

inline constexpr std::chrono::seconds default_patience{2};

struct StressOptions {
  std::chrono::nanoseconds duration = std::chrono::seconds(1);
  std::chrono::nanoseconds patience = default_patience;          // for a hang: see watchdog.hpp
  std::chrono::nanoseconds shrinking = std::chrono::seconds(1);  // at most, after a failure
  std::uint64_t seed = 1;
  std::uint64_t checker_budget = Checker::default_budget;
  bool pin = true;
  bool scouts = false;  // more rounds will follow, so what these have not seen is no cause for doubt
  std::function<void(bool progressed)> watch;  // called many times a second
};

struct StressOutcome {
  std::optional<RoundFailure> failure;
  std::string doubt;     // why finding nothing is not a pass, if it is not
  std::string left_out;  // programs that could not be run, if there were any
  // rounds, operations, overlapping_rounds, undecided_rounds, seconds (until the end or the first failure),
  // late_overlaps (kinds of overlap that were new in the last quarter), and whatever the subject covers.
  engine::Counters counters;
};

// Uses all the workers. One at a time in a process.
StressOutcome stress_rounds(engine::Workers& workers, const Contract& contract, const SubjectFactory& factory,
                            const StressOptions& options);

}  // namespace stressprim::check
