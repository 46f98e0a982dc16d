#include <stressprim/scenarios/check/muted_output.hpp>
#include <stressprim/scenarios/check/programs.hpp>
#include <stressprim/scenarios/explore/sampler.hpp>
#include <stressprim/scenarios/explore/search.hpp>

namespace stressprim::explore {
namespace {

// Effort is counted in steps rather than time, so that the result is the same on every run. Only a whole program, which
// may take any time between two steps, is held to the clock as well.
class Shrinker {
 public:
  // A schedule that is far longer would be no simpler, and beside a loop that writes it may take seconds.
  Shrinker(Judge& judge, Witness witness) : judge_(judge), best_(std::move(witness)) {
    judge_.limit_steps(least_step_limit + 2 * follow(best_.program, best_.schedule).steps);
  }
  Shrinker(const Shrinker&) = delete;
  Shrinker& operator=(const Shrinker&) = delete;
  ~Shrinker() { judge_.limit_steps(UINT32_MAX); }

  Witness run(const check::Contract* contract) && {
    if (contract != nullptr) {
      begin_stage();
      check::shrink(*contract, best_.program, [this](const check::Program& smaller) { return adopt(smaller); });
    }
    begin_stage();
    seek_simpler_schedule();
    // A script says what every load reads, and holds only as a whole.
    if (best_.schedule.conditions.guided) return std::move(best_);
    begin_stage();
    for (const auto flag : {&Conditions::successor, &Conditions::early_teardown, &Conditions::reorders}) drop(flag);
    lessen(&Conditions::ignored_slices);
    lessen(&Conditions::ignored_yields);
    begin_stage();
    drop_departures();
    return std::move(best_);
  }

 private:
  static constexpr std::int64_t effort_per_stage = 6'000'000;
  static constexpr std::int64_t effort_per_schedule = 50;
  static constexpr unsigned schedules_per_candidate = 400;
  static constexpr unsigned rivals = 8;
  static constexpr std::uint32_t least_step_limit = 500'000;

  void begin_stage() {
    effort_left_ = effort_per_stage;
    deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  }

  [[nodiscard]] check::Past::Kind past() const {
    return best_.schedule.conditions.settled ? check::Past::fill : check::Past::none;
  }

  bool fails_alike(const Outcome& outcome) {
    effort_left_ -= effort_per_schedule + outcome.steps + std::ssize(best_.program.before);
    if (judge_.executor().is_whole_program() && std::chrono::steady_clock::now() > deadline_) effort_left_ = 0;
    return outcome.ending == Ending::failed && outcome.fault.kind == best_.fault.kind;
  }

  void take(const Outcome& outcome) {
    best_.schedule = outcome.schedule;
    best_.fault = outcome.fault;
  }

  const Outcome& follow(const check::Program& program, const Schedule& schedule) {
    return judge_.perform(program, {schedule});
  }

  // Takes `smaller` as the witness's program if some schedule of it fails.
  bool adopt(const check::Program& smaller) {
    Sampler sampler(judge_, smaller, random_, past());
    effort_left_ -= effort_per_schedule * std::ssize(smaller.before);
    for (unsigned attempt = best_.schedule.conditions.guided ? 1 : 0;
         attempt < schedules_per_candidate && effort_left_ > 0; ++attempt) {
      const Outcome& outcome = attempt == 0 ? follow(smaller, best_.schedule) : sampler.next();
      if (!fails_alike(outcome)) continue;
      best_.program = smaller;
      take(outcome);
      return true;
    }
    return false;
  }

  void seek_simpler_schedule() {
    Sampler sampler(judge_, best_.program, random_, past());
    unsigned found = 0;
    for (unsigned attempt = 0; attempt < rivals * schedules_per_candidate && effort_left_ > 0; ++attempt) {
      const Outcome& outcome = sampler.next();
      if (!fails_alike(outcome)) continue;
      if (best_.schedule.conditions.guided || outcome.schedule.departures.size() < best_.schedule.departures.size())
        take(outcome);
      if (++found == rivals) return;
    }
  }

  // Takes out ever shorter stretches, from the end, for as long as the failure stays.
  void drop_departures() {
    for (std::size_t length = best_.schedule.departures.size(); length > 0; length /= 2) {
      for (std::size_t end = best_.schedule.departures.size(); end >= length && effort_left_ > 0;) {
        Schedule fewer = best_.schedule;
        const auto last = fewer.departures.begin() + static_cast<std::ptrdiff_t>(end);
        fewer.departures.erase(last - static_cast<std::ptrdiff_t>(length), last);
        if (const Outcome& outcome = follow(best_.program, fewer); fails_alike(outcome)) take(outcome);
        end = std::min(end - length, best_.schedule.departures.size());
      }
    }
  }

  void drop(bool Conditions::* flag) {
    Schedule without = best_.schedule;
    if (!std::exchange(without.conditions.*flag, false)) return;
    if (const Outcome& outcome = follow(best_.program, without); fails_alike(outcome)) take(outcome);
  }

  // Tries none, and then ever nearer to as many as now.
  void lessen(std::uint32_t Conditions::* ignored) {
    for (std::uint32_t count = 0; count < best_.schedule.conditions.*ignored && effort_left_ > 0;
         count = 2 * count + 1) {
      Schedule fewer = best_.schedule;
      fewer.conditions.*ignored = count;
      if (const Outcome& outcome = follow(best_.program, fewer); fails_alike(outcome)) take(outcome);
    }
  }

  Judge& judge_;
  Witness best_;
  engine::Random random_{1};
  std::int64_t effort_left_ = 0;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

Witness shrink(Judge& judge, Generator generator, Witness witness) {
  const check::MutedOutput muted;
  return Shrinker(judge, std::move(witness)).run(generator.contract);
}

}  // namespace stressprim::explore
