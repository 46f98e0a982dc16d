// Runs schedules of one program, each under a scheduler and conditions drawn afresh.
#pragma once

#include <stressprim/scenarios/explore/program_trial.hpp>

namespace stressprim::explore {

class Sampler {
 public:
  Sampler(ProgramTrial& trial, const check::Program& program, engine::Random& random)
      : trial_(trial), program_(program), random_(random) {}

  const Outcome& next() {
    const Conditions conditions{.reuse_memory = random_.chance(reuse_share),
                                .fence_calls = random_.chance(fenced_share)};
    const Outcome& outcome = trial_.perform(program_, *draw_scheduler(random_, length_), conditions);
    length_ = std::min(outcome.picks, longest_guess);
    return outcome;
  }

 private:
  static constexpr double reuse_share = 0.4;
  static constexpr double fenced_share = 0.6;
  static constexpr std::uint32_t first_guess = 40;
  static constexpr std::uint32_t longest_guess = 1000;  // more picks than this were mostly spinning

  ProgramTrial& trial_;
  const check::Program& program_;
  engine::Random& random_;
  std::uint32_t length_ = first_guess;
};

}  // namespace stressprim::explore
