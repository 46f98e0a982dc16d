#include <algorithm>
#include <chrono>

#include <sched.h>
#include <unistd.h>

#include <stressprim/results/comparison/exact.hpp>
#include <stressprim/results/comparison/verdict.hpp>
#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/scenarios/runner/gate/case.hpp>

namespace stressprim::runner {
namespace {

// Each side has each place in the order equally often, and a steady drift favours neither.
constexpr std::string_view slice_order = "ABBABAAB";
// Only pairs count as samples. Where slices are so slow that fewer pairs than this would fit the budget, a pair gets
// only the first half of the order, or its first quarter.
constexpr std::int64_t pairs_wanted = 32;

bool toss_coin() {
  unsigned char byte = 0;
  if (::getentropy(&byte, 1) != 0) throw engine::HarnessError("the system gives no random numbers");
  return byte % 2 == 0;
}

std::vector<results::Metric> metrics_where(std::vector<results::Metric> metrics, bool simulated) {
  std::erase_if(metrics, [&](const results::Metric& metric) { return is_simulated(metric) != simulated; });
  return metrics;
}

// A stressprim's error is this command's own, and has its own exit code. A benchmark's is that of the code.
std::optional<results::Case> compare_if_unmeasured(const std::optional<results::Case>& base,
                                                   const std::optional<results::Case>& head, bool is_program) {
  std::optional<results::Case> compared = compare_unmeasured(base ? &*base : nullptr, head ? &*head : nullptr);
  if (compared && compared->status == results::Status::error && !is_program)
    compared->verdict = results::Verdict::inconclusive;
  return compared;
}

}  // namespace

SideRun::SideRun(GateSide& side, const engine::CaseSpec& spec, Session& session) : side_(side), session_(session) {
  if (const engine::CaseSpec* own = side.find(spec.id)) {
    spec_ = *own;
    spec_->seed = spec.seed;
    result_ = blank_case(*spec_);
  }
}

void SideRun::start() {
  slices_ = {};
  attempt(result_, [&] {
    source_ = side_.open(*spec_);
    for (const std::string& warning : source_->warnings) session_.warn(side_.label() + ": " + warning);
  });
}

void SideRun::run_slice(const Slice& slice) {
  attempt(result_, [&] {
    Measurement measured = source_->measure(slice);
    achieved_rates_.push_back(measured.achieved_rate);
    if (results::cause_of(measured.repetition.disturbed, results::latency_figure).empty()) {
      for (const auto& [kind, histogram] : measured.latency_ns) result_.latency_ns[kind].histogram.merge(histogram);
    }
    add_repetition(slices_, std::move(measured.repetition), measured.latency_ns);
  });
}

// The report gets one repetition for each process, since only those are independent: its median slice, of the
// undisturbed ones if there are any.
void SideRun::stop() {
  attempt(result_, [&] {
    source_->finish();
    std::vector<results::Repetition> sorted = slices();
    const auto disturbed = [](const results::Repetition& slice) { return !slice.disturbed.empty(); };
    if (!std::all_of(sorted.begin(), sorted.end(), disturbed)) std::erase_if(sorted, disturbed);
    std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.throughput < b.throughput; });
    result_.repetitions.push_back(sorted[sorted.size() / 2]);
  });
  source_.reset();
}

std::optional<results::Case> SideRun::measured() const {
  if (!spec_) return std::nullopt;
  results::Case summary = result_;
  summarise(summary, side_.context().clock_resolution_ns);
  if (summary.rate && !achieved_rates_.empty()) summary.rate->sustained = is_sustained(*summary.rate, achieved_rates_);
  return summary;
}

std::optional<results::Case> SideRun::simulated() const {
  if (!spec_) return std::nullopt;
  results::Case result = blank_case(*spec_);
  attempt(result, [&] { result = side_.simulate(*spec_); });
  return result;
}

GateCase::GateCase(GateSide& base, GateSide& head, const engine::CaseSpec& spec, const GateRules& rules,
                   Session& session)
    : rules_(rules),
      observer_(session.observer()),
      base_(base, spec, session),
      head_(head, spec, session),
      test_(metrics_where(rules.metrics, false), rules.comparisons),
      slice_{rules.slice, std::ranges::any_of(rules.metrics, &results::Metric::is_latency)},
      order_(head.is_program() ? slice_order.substr(0, 2) : slice_order) {}

// The head runs once even if it has no base to pair with, so that a new case which fails does not pass.
engine::Nanoseconds GateCase::spend_budget() {
  constexpr std::int64_t most_growth = 6;
  if (!rules_.is_timed || !head_.can_run()) return 0;
  for (engine::Nanoseconds spent = 0;;) {
    spent += add_pair();
    const engine::Nanoseconds budget = std::clamp(pairs_wanted * last_pair_, rules_.budget,
                                                  (rules_.budget_may_grow ? most_growth : 1) * rules_.budget);
    if (!is_open() || spent + pair_allowance() > budget) return spent;
    observer_.advance(static_cast<double>(spent) / static_cast<double>(budget));
  }
}

engine::Nanoseconds GateCase::add_pair() {
  const auto start = std::chrono::steady_clock::now();
  SideRun& first = toss_coin() ? base_ : head_;
  SideRun& second = &first == &base_ ? head_ : base_;
  slice_.first_cpu = ::sched_getcpu();  // the CPUs of a shared host differ in speed, and change apart
  first.start();
  second.start();
  for (const char turn : order_) (turn == 'A' ? first : second).run_slice(slice_);
  first.stop();
  second.stop();
  const bool is_first =
      std::exchange(last_pair_, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count()) == 0;
  if (!base_.can_run() || !head_.can_run()) return last_pair_;
  test_.add_pair(base_.slices(), head_.slices());
  if (!head_.side().is_program()) adapt_order();
  if (head_.side().is_program() && is_first) adapt_to_slow_set_up();
  return last_pair_;
}

void GateCase::adapt_order() {
  if (last_pair_ > rules_.budget / pairs_wanted && order_.size() > 2) order_.remove_suffix(order_.size() / 2);
  if (last_pair_ < rules_.budget / pairs_wanted / 2) order_ = slice_order.substr(0, 2 * order_.size());
}

// A longer slice then costs little. And Google Benchmark sets a fixture up again for each guess at the number of
// iterations, which a given number avoids. Both sides get the same, since a cold start weighs less in a larger one.
void GateCase::adapt_to_slow_set_up() {
  constexpr std::int64_t slices_in_a_slow_pair = 20;
  constexpr std::int64_t most_growth = 5;
  if (last_pair_ < slices_in_a_slow_pair * rules_.slice) return;
  slice_.length = std::min(last_pair_ / slices_in_a_slow_pair, most_growth * rules_.slice);
  if (!base_.side().takes_iterations() || !head_.side().takes_iterations()) return;
  double iterations = HUGE_VAL;
  for (const SideRun* run : {&base_, &head_}) {
    const double seconds = static_cast<double>(slice_.length) * 1e-9;
    iterations = std::min(iterations, seconds * run->slices().front().throughput / run->measured()->threads);
  }
  slice_.iterations = static_cast<std::uint64_t>(std::clamp(iterations, 1.0, 1e9));
}

results::Case GateCase::compare_timed() const {
  const std::optional<results::Case> measured = head_.measured();
  if (auto unmeasured = compare_if_unmeasured(base_.measured(), measured, head_.side().is_program()))
    return *unmeasured;
  results::Case gated = *measured;
  gated.unreliable = test_.unreliable();
  set_verdict(gated, test_.finish());
  return gated;
}

results::Case GateCase::compare_simulated(const std::vector<results::Metric>& metrics) const {
  const std::optional<results::Case> before = base_.simulated();
  const std::optional<results::Case> after = head_.simulated();
  if (auto unmeasured = compare_if_unmeasured(before, after, false)) return *unmeasured;
  return compare_exactly(*before, *after, metrics);
}

results::Case GateCase::finish() const {
  if (!rules_.is_timed) return compare_simulated(rules_.metrics);
  results::Case timed = compare_timed();
  const std::vector<results::Metric> metrics = metrics_where(rules_.metrics, true);
  if (metrics.empty() || timed.findings.empty()) return timed;
  results::Case simulated = compare_simulated(metrics);
  if (simulated.failure) return simulated;
  if (simulated.findings.empty())
    simulated.findings.push_back({.metric = metrics.front().name, .reason = simulated.reason});
  std::vector<results::MetricVerdict> findings = timed.findings;
  findings.insert(findings.end(), simulated.findings.begin(), simulated.findings.end());
  timed.hot_lines = simulated.hot_lines;
  set_verdict(timed, std::move(findings));
  return timed;
}

}  // namespace stressprim::runner
