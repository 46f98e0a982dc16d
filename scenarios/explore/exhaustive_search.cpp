// Runs every execution of a whole program, or of every program of a contract up to some size.
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <stressprim/scenarios/check/every_program.hpp>
#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/search.hpp>

namespace stressprim::explore {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t least_calls = 2;
// With no size to reach, programs grow from the least until one of these ends it, so the size is the same on any
// machine that is fast enough.
constexpr std::size_t most_open_calls = 12;
constexpr std::uint64_t most_open_schedules = 100'000;

class ExhaustiveSearch final : public Search {
 public:
  ExhaustiveSearch(Judge& judge, Generator generator, const SearchPlan& plan)
      : Search(judge, generator, plan), random_(plan.seed) {}

  void run(const OnFailure& on_failure) override {
    on_failure_ = &on_failure;
    if (generator_.contract == nullptr) {
      is_covered_ = search({}, plan_.part);
      splits_ = fmt::format("{:016x}", split_hash_);
      return;
    }
    check::EveryProgram programs(*generator_.contract, generator_.features, plan_.most_threads);
    has_alphabet_ = programs.has_alphabet();
    const std::size_t most_calls = plan_.most_calls != 0 ? plan_.most_calls : most_open_calls;
    for (std::size_t calls = least_calls; calls <= most_calls && search_size(programs, calls); ++calls) {
      covered_calls_ = calls;
      splits_ += fmt::format("{:016x}", split_hash_);
    }
    is_covered_ = covered_calls_ == most_calls || (may_stop() && result_.elapsed < plan_.duration);
  }

  void conclude(results::Case& result) override {
    result.counters["executions"] = static_cast<double>(executions_);
    if (covered_calls_ != 0) result.counters["covered_calls"] = static_cast<double>(covered_calls_);
    if (plan_.part.count > 1) result.part = {plan_.part.index + 1, plan_.part.count, splits_};
    if (result.failure && has_process_barrier_ && !has_signal_fence_) {
      result.reason = fmt::format(
          "it uses membarrier, which an exhaustive search pairs only with atomic_signal_fence, so this may be no "
          "fault: {}. "
          "Put that fence where the code has a barrier for the compiler",
          result.failure->message);
      result.failure.reset();
      result.further_failures.clear();
    }
    if (result.failure || !result.reason.empty()) return;
    if (!is_covered_) {
      result.counters["estimated_schedules"] = std::round(std::max(estimate_, static_cast<double>(result_.schedules)));
      result.reason = fmt::format("the search ran out of {} before it had covered everything",
                                  result_.schedules >= plan_.schedules ? "schedules" : "time");
    } else if (!has_ended_execution_ && plan_.part.count == 1) {
      result.reason = "no execution came to an end";
    }
    result.exhaustive = result.reason.empty();
    note_limits(result);
  }

 private:
  [[nodiscard]] bool may_stop() const { return plan_.most_calls == 0 && covered_calls_ != 0; }

  [[nodiscard]] bool is_within_limits() const {
    const bool has_own_limit = may_stop() && plan_.schedules == UINT64_MAX;
    return goes_on() && !(has_own_limit && result_.schedules >= most_open_schedules / plan_.part.count);
  }

  // The parts take its programs in turn. Where there are only a few, each is split instead.
  bool search_size(check::EveryProgram& programs, std::size_t calls) {
    constexpr std::uint64_t most_counted = 1'000'000;
    constexpr std::uint64_t few_programs = 64;
    std::uint64_t count = 0;
    try {
      programs.for_each(calls, [&](const check::Program&) {
        return ++count < few_programs || (read_clock(), count < most_counted && is_within_limits());
      });
    } catch (const engine::Unsupported&) {
      if (may_stop()) return false;
      throw;
    }
    const bool splits_each = count < few_programs;
    schedules_of_smaller_ = static_cast<double>(result_.schedules);
    std::uint64_t number = 0;
    return programs.for_each(calls, [&](const check::Program& program) {
      const bool is_own = number++ % plan_.part.count == plan_.part.index;
      if (!is_own && !splits_each) return true;
      result_.programs += is_own ? 1 : 0;
      share_begun_ = static_cast<double>(number) / static_cast<double>(std::max(count, number));
      return search(program, splits_each ? plan_.part : Part{});
    });
  }

  // If a thread could have been given a block that it had freed, that is tried as well.
  bool search(const check::Program& program, Part part) {
    could_reuse_ = all_parts_could_reuse_ = false;
    if (!search(program, part, Reuse::never)) return false;
    return !could_reuse_ || search(program, all_parts_could_reuse_ ? part : Part{}, Reuse::newest);
  }

  bool search(const check::Program& program, Part part, Reuse reuse) {
    GraphSearch graphs(judge_, program, {.reuse = reuse, .settled = generator_.contract != nullptr, .warm = plan_.warm},
                       part);
    const std::uint64_t executions = executions_;
    const auto earlier = static_cast<double>(result_.schedules);
    const auto started = result_.elapsed;
    auto next_probe = started + 1s;
    double runs = 0;
    // Probing takes a tenth of the time, at ever longer intervals.
    const auto estimate = [&](bool probes) {
      const auto until =
          result_.elapsed + std::clamp<std::chrono::duration<double>>((result_.elapsed - started) / 10, 100ms, 5s);
      if (probes)
        runs = graphs.estimate(random_, [&] { return read_clock(), result_.elapsed < until; }) /
               static_cast<double>(part.count);
      if (probes) next_probe = result_.elapsed + 2 * (result_.elapsed - started);
      const double begun = std::max(earlier + runs, static_cast<double>(result_.schedules));
      estimate_ = schedules_of_smaller_ + (begun - schedules_of_smaller_) / share_begun_;
    };
    const auto look = [&](const GraphSearch::Run& run) {
      if (!is_within_limits()) return false;
      note(run, reuse);
      run.is_own ? tally(run.outcome) : read_clock();
      if (run.witness && !report(*run.witness, *on_failure_)) return has_failed_ = true, false;
      if (result_.elapsed < next_progress_) return true;
      estimate(result_.elapsed > next_probe);
      next_progress_ = result_.elapsed + 1s;
      plan_.on_progress(static_cast<double>(result_.schedules), estimate_);
      return true;
    };
    const bool is_covered = graphs.run(look, [&] { executions_ = executions; });
    if (!is_covered && !has_failed_) estimate(earlier + runs < static_cast<double>(result_.schedules) && !may_stop());
    if (part.count > 1) split_hash_ = engine::mix(split_hash_ + graphs.split_hash());
    return is_covered;
  }

  void note(const GraphSearch::Run& run, Reuse reuse) {
    const GuidedRun& found = run.outcome.run;
    const bool has_ended = run.outcome.ending == Ending::completed;
    has_signal_fence_ |= found.has_signal_fence;
    has_process_barrier_ |= found.has_process_barrier;
    executions_ += has_ended && run.is_own && reuse == Reuse::never ? 1 : 0;
    has_ended_execution_ |= has_ended;
    could_reuse_ |= found.could_reuse;
    all_parts_could_reuse_ |= found.could_reuse && run.is_common;
    has_spurious_events_ = has_spurious_events_ || std::ranges::any_of(found.events, &Event::may_be_spurious);
    has_mixed_sizes_ |= run.has_mixed_sizes;
    if (found.counted_loop != 0) loops_.emplace(found.counted_loop, "ending after two rounds but before its own limit");
    if (found.writing_loop != 0) loops_.emplace(found.writing_loop, "writing in more rounds");
    if (found.waiting_loop != 0)
      loops_.emplace(found.waiting_loop, "going on past two rounds while another thread can run");
  }

  void note_limits(results::Case& result) {
    const auto leave_out = [&](bool applies, std::string what) {
      if (applies) result.unchecked.push_back(std::move(what));
    };
    for (const auto& [pc, missed] : loops_) {
      const std::string place =
          symbols::place_of(symbols::own_frame(judge_.executor().symbols().stack(std::array{pc})));
      const std::string what = fmt::format("the loop at {} {}", place, missed);
      leave_out(std::ranges::count(result.unchecked, what) == 0, what);
    }
    leave_out(has_spurious_events_, "a second spurious event or early timeout in one execution");
    leave_out((result_.limits & Limit::long_wait) != 0, "a wait of over 5 ms ending while another thread can run");
    leave_out((result_.limits & Limit::undone_write) != 0,
              "loops that undo their writes getting in each other's way again and again");
    leave_out((result_.limits & Limit::clock) != 0, "time leaping between two readings of a clock");
    leave_out((result_.limits & Limit::random_numbers) != 0, "other random numbers");
    leave_out((result_.limits & Limit::unmarked_exchange) != 0,
              "compare_exchange_weak failing spuriously, which needs a build with GCC");
    leave_out(has_mixed_sizes_, "reordering among the parts of an atomic that is used in two sizes");
    leave_out((result_.limits & Limit::waiting_writer) != 0, "a waiting writer holding readers up");
    leave_out((result_.limits & Limit::library_wait) != 0,
              "libstdc++'s atomic wait sleeping through a store that is not seq_cst");
    leave_out(result_.concurrent_frees != 0, "one thread getting memory that another has freed");
    leave_out(plan_.warm, "a thread's first use of such an object, or its exit, beside another's calls");
    leave_out(judge_.executor().claims_lock_freedom(), "lock-freedom");
    leave_out(generator_.contract != nullptr && !has_alphabet_, "programs that its model did not generate");
  }

  engine::Random random_;
  const OnFailure* on_failure_ = nullptr;
  std::uint64_t executions_ = 0;
  std::size_t covered_calls_ = 0;
  double schedules_of_smaller_ = 0;  // sizes
  double share_begun_ = 1;           // of the programs of this size
  double estimate_ = 0;
  std::chrono::duration<double> next_progress_ = 1s;
  std::uint64_t split_hash_ = 0;
  std::string splits_;                                           // that hash after each size
  std::set<std::pair<std::uintptr_t, std::string_view>> loops_;  // and what was missed of each
  bool is_covered_ = false;
  bool has_failed_ = false;
  bool has_alphabet_ = false;
  bool has_ended_execution_ = false;
  bool could_reuse_ = false;
  bool all_parts_could_reuse_ = false;
  bool has_signal_fence_ = false;
  bool has_process_barrier_ = false;
  bool has_spurious_events_ = false;
  bool has_mixed_sizes_ = false;
};

}  // namespace

std::unique_ptr<Search> make_exhaustive_search(Judge& judge, Generator generator, const SearchPlan& plan) {
  return std::make_unique<ExhaustiveSearch>(judge, generator, plan);
}

}  // namespace stressprim::explore
