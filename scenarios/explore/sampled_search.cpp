// Samples schedules. Its effort goes to new programs, to programs with a past, and to a few that are studied: their
// schedules that reach a new state are kept, and later ones branch off from those.
#include <algorithm>
#include <array>
#include <deque>
#include <list>

#include <fmt/format.h>

#include <stressprim/scenarios/check/programs.hpp>
#include <stressprim/scenarios/explore/pasts.hpp>
#include <stressprim/scenarios/explore/sampler.hpp>

namespace stressprim::explore {
namespace {

constexpr std::uint64_t schedules_per_program = 8;
constexpr unsigned most_left_out_in_a_row = 1000;
// In steps, so that a seed gives the same search on every machine.
constexpr std::uint64_t effort_per_schedule = 50;
// Most faults show by then.
constexpr std::uint64_t plain_start = 40'000;
constexpr double new_program_share = 0.4;
constexpr double past_share = 0.3;
constexpr double study_share = 0.3;

// Most faults need only two threads, and small programs have the fewest schedules to hide in.
check::Shape draw_shape(engine::Random& random, std::size_t most_threads, check::Features features) {
  constexpr std::array<std::size_t, 8> thread_counts{2, 2, 2, 2, 3, 3, 3, 4};
  constexpr std::size_t most_calls_in_all = 10;
  constexpr double allocation_failure_share = 0.2;
  const std::size_t threads = std::min(thread_counts[random.below(thread_counts.size())], most_threads);
  return {.threads = threads,
          .calls = 1 + random.below(most_calls_in_all / threads),
          .small = true,
          .allocation_failure = random.chance(allocation_failure_share),
          .features = features};
}

class SampledSearch final : public Search {
 public:
  SampledSearch(Judge& judge, Generator generator, const SearchPlan& plan)
      : Search(judge, generator, plan), random_(plan.seed, plan.part.index), pasts_(generator) {
    if (generator.contract == nullptr || plan.only_program)
      only_.emplace(*this, plan.only_program.value_or(check::Program{}), check::Past::none);
  }

  void run(const OnFailure& on_failure) override {
    on_failure_ = &on_failure;
    result_.programs = only_ ? 1 : 0;
    if (only_ && only_->program.threads.size() > plan_.most_threads) {
      result_.threads_wanted = only_->program.threads.size();
      return;
    }
    const std::array shares{new_program_share, only_ ? 0 : past_share, study_share};
    for (std::array<double, 3> spent{-static_cast<double>(plain_start)}; may_go_on();) {
      std::size_t next = 0;
      for (std::size_t kind = 1; kind < shares.size(); ++kind) {
        if (spent[kind] * shares[next] < spent[next] * shares[kind]) next = kind;
      }
      const std::uint64_t before = effort_++;
      next == 0 ? sample_new_program() : next == 1 ? sample_with_past() : study();
      spent[next] += static_cast<double>(effort_ - before);
    }
  }

  void conclude(results::Case& result) override {
    result.counters["behaviours"] = static_cast<double>(behaviours_);
    result.counters["late_behaviours"] = static_cast<double>(late_behaviours());
    if (schedules_with_past_ != 0) result.counters["schedules_with_past"] = static_cast<double>(schedules_with_past_);
    if (result.failure) return;
    if (!limit_of_object_.empty()) result.warnings.push_back(limit_of_object_);
    if (unfinished_with_past_ != 0) {
      result.warnings.push_back(
          fmt::format("{} of {} schedules with a past reached the limit on steps, and were not checked",
                      unfinished_with_past_, schedules_with_past_));
    }
  }

 private:
  struct Subject {
    Subject(SampledSearch& search, check::Program made, check::Past::Kind kind)
        : program(std::move(made)), past(kind), sampler(search.judge_, program, search.random_, kind) {}

    check::Program program;
    check::Past::Kind past;
    Sampler sampler;
    std::vector<Lead> leads;
    std::uint64_t schedules = 0;
    std::uint64_t last_news = 0;
  };

  [[nodiscard]] bool may_go_on() const { return !has_ended_ && goes_on(); }

  std::optional<check::Program> generate(const check::Past& past = {}, bool is_for_study = false) {
    check::Program program;
    for (unsigned left_out = 0; left_out < most_left_out_in_a_row; ++left_out) {
      check::Shape shape = draw_shape(random_, plan_.most_threads, generator_.features);
      if (past.kind != check::Past::none) shape.calls = std::min<std::size_t>(shape.calls, 1 + random_.below(3));
      if (past.kind == check::Past::burst) {
        shape.threads = 2;
        shape.calls = 1;
      } else if (is_for_study) {
        shape.threads = std::min<std::size_t>(3, plan_.most_threads);
        shape.calls = 2 + random_.below(2);
      }
      shape.past = past;
      generator_.contract->generate(program, shape, random_);
      if (program.threads.size() <= plan_.most_threads) {
        ++result_.programs;
        return program;
      }
      result_.threads_wanted = std::max(result_.threads_wanted, program.threads.size());
    }
    has_ended_ = true;
    return std::nullopt;
  }

  // A spin that gives up after a million tries is no livelock, though it is too long to explore.
  bool is_merely_slow(const Witness& witness) {
    if (witness.fault.kind != "livelock" && witness.fault.kind != "not-lock-free") return false;
    Plan patient{witness.schedule};
    patient.schedule.conditions.patient = true;
    return judge_.perform(witness.program, patient).ending != Ending::failed;
  }

  // False if it was unfinished. The outcome does not outlast this.
  bool take(const check::Program& program, const Outcome& outcome) {
    tally(outcome);
    effort_ += effort_per_schedule + outcome.steps + 2 * program.before.size();
    if (outcome.new_behaviours != 0) news_.emplace_back(result_.schedules, behaviours_ += outcome.new_behaviours);
    if (outcome.ending != Ending::failed) return outcome.ending != Ending::out_of_steps;
    const Witness witness{program, outcome.schedule, outcome.fault};
    if (is_merely_slow(witness)) return false;
    has_ended_ = !report(witness, *on_failure_);
    return true;
  }

  // Returns whether any showed new behaviour.
  bool sample(Subject& subject, std::uint64_t schedules, std::uint64_t& unfinished) {
    const std::uint64_t before = behaviours_;
    for (; schedules > 0 && may_go_on(); --schedules)
      unfinished += take(subject.program, subject.sampler.next()) ? 0 : 1;
    return behaviours_ != before;
  }

  void keep(check::Program program, check::Past::Kind past) {
    constexpr std::size_t most_kept = 64;
    if (kept_.size() == most_kept) kept_.pop_front();
    kept_.emplace_back(std::move(program), past);
  }

  void sample_new_program() {
    if (only_) return void(sample(*only_, schedules_per_program, result_.unfinished_schedules));
    auto program = generate();
    if (!program) return;
    Subject subject(*this, std::move(*program), check::Past::none);
    if (sample(subject, schedules_per_program, result_.unfinished_schedules))
      keep(std::move(subject.program), subject.past);
  }

  void watch(const check::Program& program) {
    const Outcome& outcome = judge_.perform(program, {.schedule = {{.settled = true}}, .wants_thresholds = true});
    effort_ += effort_per_schedule * program.before.size();
    if (std::string limit = pasts_.learn(program, outcome); !limit.empty()) {
      limit_of_object_ = std::move(limit);
    } else if (outcome.ending != Ending::unsupported) {
      take(program, outcome);
    }
  }

  // A past that is too much for the explorer is left out, rather than making the case inconclusive.
  void sample_with_past() {
    constexpr std::uint64_t calls_per_schedule = 16;
    if (pasts_.is_empty()) return study();
    if (const auto program = pasts_.next_to_watch()) return watch(*program);
    const std::optional<check::Past> past = pasts_.draw(random_);
    auto program = past ? generate(*past) : std::nullopt;
    if (!program) return;
    Subject subject(*this, std::move(*program), past->kind);
    const std::uint64_t before = result_.schedules;
    std::uint64_t unfinished = 0;
    const bool is_news =
        sample(subject, schedules_per_program + subject.program.before.size() / calls_per_schedule, unfinished);
    effort_ += effort_per_schedule / 2 * subject.program.before.size();
    schedules_with_past_ += result_.schedules - before;
    unfinished_with_past_ += unfinished;
    if (unfinished != 0) return pasts_.give_up(*past);
    if (is_news && past->kind != check::Past::burst) keep(std::move(subject.program), subject.past);
  }

  // One that showed new behaviour, now and then with a call less; or a new one, of a size that sampling seldom gets to
  // the bottom of.
  void begin_study() {
    constexpr double dropping_share = 0.3;
    if (kept_.empty() || random_.chance(0.5)) {
      if (auto program = only_ ? only_->program : generate({}, true)) keep(std::move(*program), check::Past::none);
      if (kept_.empty()) return;
    }
    auto [program, past] = std::move(kept_.back());
    kept_.pop_back();
    if (!only_ && random_.chance(dropping_share) && !program.threads.empty()) {
      check::Program fewer = program;
      std::vector<check::Call>& calls = fewer.threads[random_.below(fewer.threads.size())];
      if (calls.size() > 1) calls.erase(calls.begin() + static_cast<std::ptrdiff_t>(random_.below(calls.size())));
      if (generator_.contract->valid(fewer)) program = std::move(fewer);
    }
    const std::uint64_t salt = only_ ? random_.next() : std::hash<std::string>()(check::encode(program));
    studies_.emplace_back(*this, std::move(program), past).sampler.watch_states(salt | 1);
  }

  void study() {
    constexpr std::size_t most_studies = 2;
    constexpr std::size_t most_leads = 20'000;
    constexpr std::uint64_t most_states = 4'000'000;
    constexpr std::uint64_t patience = 500;
    constexpr double branching_share = 0.95;
    constexpr double most_share = 0.15;
    if (studies_.size() < (only_ ? 1 : most_studies)) begin_study();
    if (studies_.empty()) return;
    Subject& subject = studies_.front();
    std::uint64_t unfinished = 0;
    for (std::uint64_t count = 0; count < schedules_per_program * 8 && may_go_on(); ++count) {
      std::vector<Lead>& leads = subject.leads;
      // The later the lead, the likelier.
      const auto any = [&] { return random_.below(leads.size()); };
      const Outcome& outcome = leads.empty() || !random_.chance(branching_share)
                                   ? subject.sampler.next()
                                   : subject.sampler.branch_from(leads[std::max(any(), any())]);
      ++subject.schedules;
      schedules_with_past_ += subject.past != check::Past::none ? 1 : 0;
      if (outcome.new_states != 0 && outcome.ending == Ending::completed && outcome.schedule.departures.size() < 1000) {
        if (leads.size() == most_leads) leads.erase(leads.begin(), leads.begin() + most_leads / 2);
        leads.push_back({outcome.schedule, outcome.first_news});
        subject.last_news = subject.schedules;
      }
      states_ += outcome.new_states;
      if (states_ > most_states) {
        judge_.executor().coverage().states = {};
        states_ = 0;
      }
      unfinished += take(subject.program, outcome) ? 0 : 1;
    }
    (subject.past == check::Past::none ? result_.unfinished_schedules : unfinished_with_past_) += unfinished;
    const bool is_done =
        subject.schedules - subject.last_news > patience ||
        (!only_ && static_cast<double>(subject.schedules) > most_share * static_cast<double>(result_.schedules));
    is_done ? studies_.pop_front() : studies_.splice(studies_.end(), studies_, studies_.begin());
  }

  // In the last quarter of the schedules.
  [[nodiscard]] std::uint64_t late_behaviours() const {
    const auto late = std::ranges::upper_bound(news_, result_.schedules - result_.schedules / 4, {}, &News::first);
    return late == news_.begin() ? behaviours_ : behaviours_ - std::prev(late)->second;
  }

  using News = std::pair<std::uint64_t, std::uint64_t>;  // a schedule's number, and the behaviours up to then

  engine::Random random_;
  const OnFailure* on_failure_ = nullptr;
  Pasts pasts_;
  std::optional<Subject> only_;
  std::deque<std::pair<check::Program, check::Past::Kind>> kept_;
  std::list<Subject> studies_;
  std::vector<News> news_;
  std::string limit_of_object_;
  std::uint64_t effort_ = 0;
  std::uint64_t behaviours_ = 0;
  std::uint64_t states_ = 0;
  std::uint64_t schedules_with_past_ = 0;
  std::uint64_t unfinished_with_past_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Search> make_sampled_search(Judge& judge, Generator generator, const SearchPlan& plan) {
  return std::make_unique<SampledSearch>(judge, generator, plan);
}

}  // namespace stressprim::explore
