// Gates one case: pairs of fresh processes take turns in short slices, until the verdict is clear or the time is spent.
#pragma once

#include <string_view>

#include <stressprim/results/comparison/sequential.hpp>
#include <stressprim/scenarios/runner/gate/side.hpp>

namespace stressprim::runner {

struct GateRules {
  std::vector<results::Metric> metrics;
  std::size_t comparisons = 1;  // metrics of all cases, in all shards
  engine::Nanoseconds budget = 0;
  bool budget_may_grow = false;  // for a case whose processes are so slow that too few pairs would fit
  engine::Nanoseconds slice = 0;
  bool is_timed = true;  // otherwise it is only simulated
};

// One side's part in a case. After a refusal it does nothing more.
class SideRun {
 public:
  SideRun(GateSide& side, const engine::CaseSpec& spec, Session& session);

  [[nodiscard]] bool can_run() const { return result_.status == results::Status::passed; }
  [[nodiscard]] const GateSide& side() const { return side_; }

  void start();
  void run_slice(const Slice& slice);
  void stop();
  // Of the last process.
  [[nodiscard]] const std::vector<results::Repetition>& slices() const { return slices_.repetitions; }

  // Each gives nothing if the side lacks the case.
  [[nodiscard]] std::optional<results::Case> measured() const;
  [[nodiscard]] std::optional<results::Case> simulated() const;

 private:
  GateSide& side_;
  Session& session_;
  std::optional<engine::CaseSpec> spec_;
  results::Case result_{.status = results::Status::skipped};  // stays so if the side lacks the case
  std::vector<double> achieved_rates_;
  results::Case slices_;
  std::unique_ptr<SliceSource> source_;
};

class GateCase {
 public:
  // At least one side has a case of that id; each runs its own description of it, with this seed.
  GateCase(GateSide& base, GateSide& head, const engine::CaseSpec& spec, const GateRules& rules, Session& session);

  // Each returns the time that it took.
  engine::Nanoseconds spend_budget();
  engine::Nanoseconds add_pair();

  // With more time, a pair can afford more slices for the start of its processes.
  void raise_budget(engine::Nanoseconds budget) { rules_.budget = budget; }

  // Whether more pairs could change the verdict.
  [[nodiscard]] bool is_open() const {
    return rules_.is_timed && base_.can_run() && head_.can_run() && !test_.settled();
  }
  // What to allow for the next pair, which may be slower than the last.
  [[nodiscard]] engine::Nanoseconds pair_allowance() const { return 2 * last_pair_; }

  [[nodiscard]] results::Case finish() const;

 private:
  void adapt_order();
  void adapt_to_slow_set_up();
  [[nodiscard]] results::Case compare_timed() const;
  [[nodiscard]] results::Case compare_simulated(const std::vector<results::Metric>& metrics) const;

  GateRules rules_;
  Observer& observer_;
  SideRun base_;
  SideRun head_;
  results::SequentialTest test_;
  Slice slice_;
  std::string_view order_;
  engine::Nanoseconds last_pair_ = 0;
};

}  // namespace stressprim::runner
