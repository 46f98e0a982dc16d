// Decides whether some order of a history's calls, true to their timing, is one that the model allows.
//
// The search is Wing and Gong's, with Lowe's memory of dead ends and Horn and Kroening's partitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <stressprim/scenarios/check/detail/contract.hpp>
#include <stressprim/scenarios/check/history.hpp>

namespace stressprim::check {

enum class Verdict { linearizable, violation, inconclusive };

// A part of a history that no order explains. Nothing that could have explained it has been left out.
struct Counterexample {
  History history;
  std::size_t impossible = 0;  // the first event to return a result that cannot be
};

// For one thread at a time. It keeps its memory from one history to the next.
class Checker {
 public:
  // Steps of the model for one history. Memory is in proportion.
  static constexpr std::uint64_t default_budget = 2'000'000;

  explicit Checker(const Contract& contract, std::uint64_t budget = default_budget);
  ~Checker();

  [[nodiscard]] Verdict check(const History& history);

  // For a history that is a violation: one partition, up to the first impossible result, less needless reads.
  [[nodiscard]] Counterexample explain(const History& history);

 private:
  class Search;
  const Contract& contract_;
  std::unique_ptr<Search> search_;
};

}  // namespace stressprim::check
