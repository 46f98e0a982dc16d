#include <algorithm>
#include <memory>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <stressprim/scenarios/check/muted_output.hpp>
#include <stressprim/scenarios/check/programs.hpp>
#include <stressprim/scenarios/check/stress/allocation.hpp>
#include <stressprim/scenarios/check/stress/rounds.hpp>
#include <stressprim/scenarios/check/text.hpp>
#include <stressprim/scenarios/engine/machine.hpp>

namespace stressprim::check {
namespace {

using namespace std::chrono_literals;

class StressRun {
 public:
  StressRun(engine::Workers& workers, const Contract& contract, const SubjectFactory& factory,
            const StressOptions& options)
      : workers_(workers),
        contract_(contract),
        factory_(factory),
        options_(options),
        batch_(std::make_shared<Batch>(contract, factory, workers.size(), options.checker_budget)),
        checker_(contract, options.checker_budget),
        random_(options.seed),
        threads_(workers.size()) {
    workers.run(workers.size(), [this](std::size_t worker) {
      threads_[worker] = ThreadHandle::of_this_thread();
      CrashTrap::prepare_this_thread();
    });
  }

  StressOutcome run() {
    const auto start = Clock::now();
    StressOutcome outcome;
    do {
      outcome.failure = run_batch(next_plan());
      if (!outcome.failure || !outcome.failure->workers_stuck) tally_batch();
    } while (!outcome.failure && contract_.doubt().empty() &&
             (Clock::now() - start < options_.duration || should_try_longer()));

    outcome.counters = counters(!outcome.failure || !outcome.failure->workers_stuck);
    outcome.counters["late_overlaps"] = static_cast<double>(
        std::ranges::count_if(overlaps_, [&](const auto& kind) { return kind.second > rounds_ - rounds_ / 4; }));
    outcome.counters["seconds"] = std::chrono::duration<double>(Clock::now() - start).count();
    if (!outcome.failure) {
      outcome.doubt = doubt();
      if (lacks_threads()) outcome.left_out = fmt::format("programs of {} threads ({})", threads_wanted_, remedy());
    } else if (!outcome.failure->workers_stuck) {
      RoundFailure& failure = *outcome.failure;
      shorten(failure);
      if (failure.impossible && !contract_.doubt().empty()) return {.doubt = doubt(), .counters = outcome.counters};
      if (failure.impossible) failure.message = to_sentence(contract_, {failure.history, *failure.impossible});
    }
    return outcome;
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool lacks_overlap() const { return workers_.size() > 1 && overlapping_rounds_ == 0; }
  [[nodiscard]] std::size_t largest_team() const { return std::min(workers_.size(), max_program_threads); }
  [[nodiscard]] bool lacks_threads() const { return threads_wanted_ > largest_team(); }

  [[nodiscard]] std::string remedy() const { return remedy_for_threads(threads_wanted_, max_program_threads); }

  // However short the duration, a pass rests on a fair number of rounds.
  [[nodiscard]] bool should_try_longer() const {
    constexpr std::uint64_t least_batches = 8;
    constexpr std::uint64_t batches_to_overlap = 64;
    return batches_ < (lacks_overlap() ? batches_to_overlap : least_batches);
  }

  [[nodiscard]] std::string doubt() const {
    if (std::string about_model = contract_.doubt(); !about_model.empty()) return about_model;
    if (undecided_rounds_ > 0) {
      return fmt::format("{} of {} histories were too long or too hard for the checker's budget", undecided_rounds_,
                         rounds_);
    }
    if (options_.scouts) return {};
    if (lacks_threads() && (operations_ == 0 || lacks_overlap())) {
      return fmt::format("its programs need {} threads; {}", threads_wanted_, remedy());
    }
    if (operations_ == 0) return "the programs made no call";
    if (!lacks_overlap()) return {};
    return concurrent_rounds_ == 0 ? "no program had two threads; have the model generate some"
                                   : "no two calls ever overlapped; try a longer --duration or more CPUs";
  }

  // Programs start small, since a hang or a crash cannot be shrunk afterwards.
  Shape next_shape() {
    constexpr std::uint64_t batches_per_size = 4;
    constexpr std::uint64_t most_calls = 6;
    constexpr std::uint64_t most_calls_in_all = 20;
    const std::uint64_t size = 1 + batches_ / batches_per_size;
    const std::uint64_t most_threads = std::min<std::uint64_t>(largest_team(), size + 1);
    // Most faults need only two threads, and two are likeliest to be running at the same instant.
    const std::uint64_t threads = most_threads <= 2 || random_.chance(0.5) ? std::min<std::uint64_t>(most_threads, 2)
                                                                           : 3 + random_.below(most_threads - 2);
    const std::uint64_t calls = std::min({size, most_calls, most_calls_in_all / threads});
    return {.threads = threads,
            .calls = calls - random_.below((calls + 1) / 2),
            .small = random_.chance(0.25),
            .allocation_failure = can_fail_allocations && random_.chance(0.25),
            .features = factory_.features()};
  }

  BatchPlan next_plan() {
    const Shape shape = next_shape();
    const std::size_t team_size = std::max(shape.threads, std::min(threads_wanted_, largest_team()));
    BatchPlan plan =
        plan_for(shape, team_size, workers_.size() > max_program_threads ? workers_.size() / team_size : 1);
    if (rounds_ == 0) plan.rounds = 1;  // the first subject is made alone, as SubjectFactory asks
    return plan;
  }

  BatchPlan plan_for(const Shape& shape, std::size_t team_size, std::size_t teams) {
    BatchPlan plan{.rounds = std::max(batch_rounds_, teams),
                   .teams = teams,
                   .team_size = team_size,
                   .shape = shape,
                   .seed = random_.next()};
    std::vector<unsigned> cpus = engine::this_machine().cpus;
    if (options_.pin) {
      // Processes that run side by side start at different CPUs.
      std::ranges::rotate(cpus, cpus.begin() + ::getpid() % std::ssize(cpus));
      // Some batches get too few CPUs on any machine, so that threads are also put aside in the middle of a call.
      if (random_.chance(0.125)) cpus.resize(std::clamp<std::size_t>(plan.workers() / 2, 1, cpus.size()));
      plan.cpus = cpus;
    }
    plan.style = {.crowded = plan.workers() > cpus.size(), .jittery = random_.chance(0.5)};
    return plan;
  }

  std::optional<RoundFailure> run_batch(BatchPlan plan) {
    const auto start = Clock::now();
    const std::size_t count = plan.workers();
    batch_->prepare(std::move(plan));
    workers_.start(count, [batch = batch_](std::size_t worker) { batch->work(worker); });
    if (auto fatal = watch_batch()) return fatal;
    resize_batches(Clock::now() - start);
    return find_failure(*batch_, checker_, contract_, factory_);
  }

  // Large batches spread the cost of waking the workers; short ones keep a slow subject within its duration.
  void resize_batches(Clock::duration last) {
    constexpr std::size_t most_rounds = 512;
    if (last < 20ms) batch_rounds_ = std::min(batch_rounds_ * 2, most_rounds);
    if (last > 100ms) batch_rounds_ = std::max<std::size_t>(batch_rounds_ / 2, 1);
  }

  std::optional<RoundFailure> watch_batch() {
    constexpr auto look_period = 20ms;
    Stall stall(options_.patience);
    std::uint64_t seen = 0;
    auto last_look = Clock::now();
    for (bool done = false; !done;) {
      done = workers_.wait(look_period);
      if (const auto crash = CrashTrap::caught()) {
        std::this_thread::sleep_for(look_period);  // for the others to come to a halt
        progress();
        return describe_crash(contract_, *crash);
      }
      const auto now = Clock::now();
      const auto gap = now - std::exchange(last_look, now);
      const std::uint64_t steps = progress();
      const bool progressed = done || std::exchange(seen, steps) != steps;
      if (options_.watch) options_.watch(progressed);
      if (progressed || is_checking()) {
        stall = Stall(options_.patience);
        continue;
      }
      stall.observe(gap, sample_threads());
      if (stall.is_hang() && progress() == seen) return describe_hang(*batch_, contract_, stall);
    }
    return std::nullopt;
  }

  std::uint64_t progress() const {
    std::uint64_t sum = contract_.model_activity().calls;
    for (std::size_t worker = 0; worker < batch_->plan().workers(); ++worker)
      sum += batch_->recorder(worker).progress();
    return sum;
  }

  // A hard history takes long, through no fault of the code under test.
  [[nodiscard]] bool is_checking() const {
    if (!contract_.model_activity().running.empty()) return false;
    for (std::size_t worker = 0; worker < batch_->plan().workers(); ++worker) {
      if (batch_->recorder(worker).activity() == Recorder::Activity::checking) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<ThreadSample> sample_threads() const {
    std::vector<ThreadSample> samples(batch_->plan().workers());
    for (std::size_t worker = 0; worker < samples.size(); ++worker)
      samples[worker] = ThreadSample::of(threads_[worker]);
    return samples;
  }

  void tally_batch() {
    ++batches_;
    for (std::size_t index = 0; index < batch_->plan().rounds; ++index) {
      const Round& round = batch_->round(index);
      if (round.left_out) {
        threads_wanted_ = std::max(threads_wanted_, round.program.threads.size());
        continue;
      }
      ++rounds_;
      operations_ += round.operations;
      concurrent_rounds_ += round.program.threads.size() > 1;
      overlapping_rounds_ += round.overlapped();
      constexpr std::uint64_t rounds_per_look = 8;
      if (rounds_ % rounds_per_look == 0) note_overlaps(round);
      undecided_rounds_ += round.verdict == Verdict::inconclusive && round.fault() == nullptr;
    }
  }

  void note_overlaps(const Round& round) {
    constexpr std::size_t most_kinds = 100'000;
    std::vector<std::uint64_t> kinds;
    round.list_overlaps(kinds);
    if (overlaps_.size() > most_kinds) overlaps_.clear();
    for (const std::uint64_t kind : kinds) overlaps_.try_emplace(kind, rounds_);
  }

  [[nodiscard]] engine::Counters counters(bool workers_at_rest) const {
    engine::Counters all;
    for (std::size_t worker = 0; workers_at_rest && worker < workers_.size(); ++worker) {
      for (const auto& [name, amount] : batch_->recorder(worker).coverage) all[name] += static_cast<double>(amount);
    }
    all["rounds"] = static_cast<double>(rounds_);
    all["operations"] = static_cast<double>(operations_);
    all["overlapping_rounds"] = static_cast<double>(overlapping_rounds_);
    all["undecided_rounds"] = static_cast<double>(undecided_rounds_);
    return all;
  }

  // Runs ever smaller programs until they stop failing, so whatever is reported really happened.
  void shorten(RoundFailure& best) {
    constexpr int batches_per_candidate = 3;
    const auto deadline = Clock::now() + options_.shrinking;
    const MutedOutput muted;
    shrink(contract_, best.program, [&](const Program& candidate) {
      for (int tries = 0; tries < batches_per_candidate && !best.workers_stuck && Clock::now() < deadline; ++tries) {
        BatchPlan plan = plan_for({}, candidate.threads.size(), 1);
        plan.program = candidate;
        plan.style.jittery = true;
        const std::optional<RoundFailure> found = run_batch(std::move(plan));
        if (found && found->workers_stuck) best.workers_stuck = true;
        if (!found || found->kind != best.kind) continue;
        if (found->history.events.size() <= best.history.events.size()) best = *found;
        return true;
      }
      return false;
    });
  }

  engine::Workers& workers_;
  const Contract& contract_;
  const SubjectFactory& factory_;
  const StressOptions& options_;
  const CrashTrap trap_;
  std::shared_ptr<Batch> batch_;  // shared with the workers, which may never leave it
  Checker checker_;
  engine::Random random_;
  std::vector<ThreadHandle> threads_;
  std::unordered_map<std::uint64_t, std::uint64_t> overlaps_;  // for each kind, the round that first had it
  std::size_t batch_rounds_ = 8;
  std::size_t threads_wanted_ = 0;  // by the largest program that did not fit its team
  std::uint64_t batches_ = 0;
  std::uint64_t rounds_ = 0;
  std::uint64_t operations_ = 0;
  std::uint64_t concurrent_rounds_ = 0;
  std::uint64_t overlapping_rounds_ = 0;
  std::uint64_t undecided_rounds_ = 0;
};

}  // namespace

StressOutcome stress_rounds(engine::Workers& workers, const Contract& contract, const SubjectFactory& factory,
                            const StressOptions& options) {
  return StressRun(workers, contract, factory, options).run();
}

}  // namespace stressprim::check
