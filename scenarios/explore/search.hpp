// Looks for a failing schedule among generated programs.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <stressprim/scenarios/explore/program_trial.hpp>
#include <stressprim/scenarios/explore/witness.hpp>

namespace stressprim::explore {

// The search ends at whichever limit comes first.
struct SearchPlan {
  std::uint64_t seed = 1;
  std::size_t most_threads = max_threads;
  std::chrono::nanoseconds duration = std::chrono::nanoseconds::max();
  std::uint64_t schedules = UINT64_MAX;
  std::optional<check::Program> only_program;
};

struct SearchResult {
  std::optional<Witness> witness;
  std::uint64_t programs = 0;
  std::uint64_t schedules = 0;
  std::uint64_t unfinished_schedules = 0;  // reached the limit on steps
  std::uint64_t stale_schedules = 0;       // had a stale read
  std::uint64_t concurrent_frees = 0;
  std::uint64_t steps = 0;
  std::size_t threads_wanted = 0;  // by a program that was left out for having more than the plan allows
  unsigned limits = 0;             // of Limit, that any schedule met
  std::chrono::duration<double> elapsed{};
};

// Throws engine::Unsupported if the code does what cannot be explored.
SearchResult search(ProgramTrial& trial, const SearchPlan& plan);

// A failure of the same kind with as few calls, threads and switches as a bounded effort finds.
Witness shrink(ProgramTrial& trial, Witness witness);

}  // namespace stressprim::explore
