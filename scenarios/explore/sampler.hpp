// Runs schedules of one program, each under a scheduler and conditions drawn afresh.
#pragma once

#include <stressprim/scenarios/explore/program_trial.hpp>

namespace stressprim::explore {

class Sampler {
 public:
  Sampler(ProgramTrial& trial, const check::Program& program, engine::Random& random)
      : trial_(trial), program_(program), random_(random) {}

  const Outcome& next() {
    const Conditions conditions = draw_conditions(random_, most_steps_);
    const Outcome& outcome = trial_.perform(program_, *draw_scheduler(random_, picks_), conditions);
    most_steps_ = std::max(most_steps_, outcome.steps - outcome.ignored_steps);
    picks_ = std::min(outcome.picks, most_steps_);
    return outcome;
  }

 private:
  static constexpr std::uint32_t first_guess = 40;

  ProgramTrial& trial_;
  const check::Program& program_;
  engine::Random& random_;
  std::uint32_t picks_ = first_guess;
  std::uint32_t most_steps_ = 0;
};

}  // namespace stressprim::explore
