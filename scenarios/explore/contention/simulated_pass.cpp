#include <atomic>
#include <deque>

#include <pthread.h>

#include <stressprim/scenarios/explore/contention/simulated_pass.hpp>
#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {
namespace {

// As multiples of the planned steps.
constexpr std::uint64_t longest_round = 8;
constexpr std::uint64_t longest_overrun = 32;

// What the workers share. Only one of them runs at a time, and none of this is seen by the simulation.
struct SharedPass {
  enum class Phase { warming_up, counting, closed };

  static Execution& execution() { return Runtime::instance().execution; }
  static Simulation& simulation() { return *execution().simulation(); }

  void barrier(const std::function<void()>& by_last) {
    if (++arrived != workers) return void(execution().block({Action::join, this}, no_deadline));
    arrived = 0;
    by_last();
    execution().wake(this);
  }

  // Counting begins and ends where operations do, because one step of a workload may complete thousands.
  void advance_phase(bool has_completed) {
    constexpr std::uint64_t fewest_operations = 100;
    const std::uint64_t warm_up = has_completed ? steps / 4 : steps * longest_overrun;
    if (phase == Phase::warming_up && simulation().steps() - opened_at >= warm_up) phase = Phase::counting;
    if (has_completed && simulation().counted_steps() >= steps && operations >= fewest_operations)
      phase = Phase::closed;
    simulation().set_counting(phase == Phase::counting);
  }

  void note_progress() { progress.store(progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

  std::size_t workers;
  std::uint64_t steps;
  std::unique_ptr<engine::Workload> workload;
  Phase phase = Phase::warming_up;
  std::size_t arrived = 0;
  std::size_t active_leaders = 0;
  std::uint64_t opened_at = 0;
  std::uint64_t rounds = 0;
  std::uint64_t operations = 0;
  engine::Counters counters;
  std::atomic<std::uint64_t> progress = 0;
};

// Batches have one operation, so that the simulation knows where each ends.
class SimulatedMeter final : public engine::Meter {
 public:
  SimulatedMeter(SharedPass& pass, std::size_t worker) : pass_(pass), worker_(worker) {}

  static void* work(void* meter) {
    auto& self = *static_cast<SimulatedMeter*>(meter);
    self.pass_.workload->work(self, false);
    self.stop();
    return nullptr;
  }

  [[nodiscard]] Place place() const override { return {worker_, pass_.workers, false}; }
  void follow() override { is_follower_ = true; }

  std::size_t next(std::uint64_t done) override {
    const ObserverScope unobserved(nullptr);
    if (stage_ == Stage::before) return begin();
    if (stage_ == Stage::stopped) return 0;
    if (SharedPass::simulation().is_counting()) pass_.operations += done;
    if (done != 0 || pass_.phase != SharedPass::Phase::closed) pass_.note_progress();
    SharedPass::simulation().end_operation(done != 0);
    if (stage_ == Stage::in_rounds) {
      if (SharedPass::simulation().counted_steps() >= pass_.steps * longest_round)
        SharedPass::execution().end(Ending::out_of_steps);
      return 1;
    }
    pass_.advance_phase(done != 0);
    if (pass_.phase != SharedPass::Phase::closed) return 1;
    constexpr int most_idle_batches = 16;
    idle_batches_ = done != 0 || pass_.active_leaders != 0 ? 0 : idle_batches_ + 1;
    return is_follower_ && idle_batches_ < most_idle_batches ? 1 : stop();
  }

  bool next_round(const std::function<void()>& reset) override { return round(reset, false); }
  bool single_round() override { return round({}, true); }

  [[nodiscard]] engine::Nanoseconds now() const override {
    const ObserverScope unobserved(nullptr);
    return SharedPass::execution().read_clock();
  }
  engine::Nanoseconds begin_paced() override { return 0; }
  void end_paced(engine::Kind, engine::Nanoseconds) override {}
  void record(engine::Kind, engine::Nanoseconds) override {}

  void count(std::string_view counter, double amount) override {
    const ObserverScope unobserved(nullptr);
    pass_.counters[std::string(counter)] += amount;
  }

 private:
  enum class Stage { before, running, in_rounds, stopped };

  std::size_t begin() {
    stage_ = Stage::running;
    pass_.active_leaders += is_follower_ ? 0 : 1;
    pass_.barrier([&] { pass_.opened_at = SharedPass::simulation().steps(); });
    return 1;
  }

  std::size_t stop() {
    if (std::exchange(stage_, Stage::stopped) == Stage::running && !is_follower_) --pass_.active_leaders;
    return 0;
  }

  // Each round has a fresh object, so none is left out to warm up.
  bool round(const std::function<void()>& reset, bool only_one) {
    const ObserverScope unobserved(nullptr);
    stage_ = Stage::in_rounds;
    pass_.note_progress();
    pass_.barrier([&] {
      Simulation& simulation = SharedPass::simulation();
      const bool is_done = pass_.rounds++ != 0 && (only_one || simulation.counted_steps() >= pass_.steps);
      pass_.phase = is_done ? SharedPass::Phase::closed : SharedPass::Phase::counting;
      simulation.set_counting(false);
      if (is_done) return;
      if (const ObserverScope observed(&Runtime::instance()); reset) reset();
      simulation.end_operation(true);
      simulation.set_counting(true);
    });
    return pass_.phase != SharedPass::Phase::closed;
  }

  SharedPass& pass_;
  const std::size_t worker_;
  Stage stage_ = Stage::before;
  bool is_follower_ = false;
  int idle_batches_ = 0;
};

// The first worker makes the object, as in a timed pass.
void run_workers(SharedPass& pass, std::deque<SimulatedMeter>& meters) {
  std::vector<pthread_t> threads(meters.size());
  SharedPass::simulation().follow_alone(true);
  for (std::size_t worker = 1; worker < meters.size(); ++worker)
    ::pthread_create(&threads[worker], nullptr, SimulatedMeter::work, &meters[worker]);
  SimulatedMeter::work(&meters.front());
  for (std::size_t worker = 1; worker < meters.size(); ++worker) ::pthread_join(threads[worker], nullptr);
  SharedPass::simulation().set_counting(false);
  SharedPass::simulation().follow_alone(false);
  pass.workload->finish(pass.counters);
  pass.workload.reset();
}

}  // namespace

SimulatedPass simulate_pass(const engine::Binding& binding, engine::Setup setup, const SimulationPlan& plan,
                            const std::function<void(bool)>& watch) {
  // Never destroyed, since a pass that ends early leaves its workers where they are.
  SharedPass& pass = *new SharedPass{setup.threads, plan.steps};
  std::deque<SimulatedMeter> meters;
  for (std::size_t worker = 0; worker < setup.threads; ++worker) meters.emplace_back(pass, worker);
  setup.keep_alive = [&] { pass.note_progress(); };
  std::exception_ptr refusal;
  const std::function<void()> body = [&] {
    SharedPass::simulation().set_counting(false);
    try {
      pass.workload = binding.make(setup);
    } catch (...) {
      refusal = std::current_exception();
      return;
    }
    run_workers(pass, meters);
  };

  SimulationPlan limited = plan;
  limited.steps *= longest_overrun;
  Runtime& runtime = Runtime::instance();
  std::uint64_t seen = 0;
  runtime.drive([&] { runtime.simulate(limited, body); },
                [&](bool) { watch(std::exchange(seen, pass.progress.load()) != pass.progress); });
  if (refusal) std::rethrow_exception(refusal);
  return {runtime.execution.outcome(), pass.operations, pass.counters};
}

}  // namespace stressprim::explore
