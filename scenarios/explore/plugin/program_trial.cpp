#include <stressprim/scenarios/check/text.hpp>
#include <stressprim/scenarios/explore/hooks/hook.hpp>
#include <stressprim/scenarios/explore/plugin/program_trial.hpp>

namespace stressprim::explore {

Outcome& ProgramTrial::perform(const check::Program& program, const Plan& plan) {
  if (program != program_) {
    program_ = program;
    after_set_up_.subject = nullptr;
    if (!good_timings_.empty()) good_timings_ = {};
  }
  wants_thresholds_ = plan.wants_thresholds;
  is_warming_up_ = false;
  ends_of_calls_.fill(no_event);
  history_.config = program.config;
  history_.events.clear();
  for (auto& calls : open_calls_) calls.clear();
  stamp_ = 0;
  values_alive_ = 0;
  callers_ = {};
  threads_calling_ = threads();
  Outcome& outcome = runtime_.run(*this, plan);
  // The threads meet before an object's successor, which says nothing of the code.
  has_synchronised_ |= outcome.synchronising_steps != 0 && !outcome.schedule.conditions.successor;
  could_suspend_ |= outcome.suspension_points != 0;
  if (outcome.ending == Ending::completed) judge(outcome);
  return outcome;
}

std::optional<std::uint64_t> ProgramTrial::place_of(std::uintptr_t pc) const {
  return runtime_.image().holds(pc) ? std::optional(pc - runtime_.image().base()) : std::nullopt;
}

std::vector<std::uint32_t>* ProgramTrial::open_calls() {
  return runtime_.threads.current().routine == nullptr ? &open_calls_[runtime_.execution.current()] : nullptr;
}

void ProgramTrial::judge(Outcome& outcome) {
  const auto blame = [&](Fault fault) {
    outcome.ending = Ending::failed;
    outcome.fault = std::move(fault);
  };
  if (const auto fault = check::judge_lifetimes(values_alive_, factory_)) return blame({fault->kind, fault->message});
  // Without fences around calls, correct acquire and release code gives results that no order of calls explains: two
  // threads may each miss the other's finished write. Such schedules are held to everything but the model.
  const Conditions& conditions = outcome.schedule.conditions;
  if (outcome.stale_reads > 0 && !conditions.fence_calls && !conditions.guided) return;
  const check::Verdict verdict =
      conditions.guided ? judge_every_timing(outcome.run.call_order) : checker_.judge(history_);
  ++(verdict == check::Verdict::inconclusive ? undecided_ : checked_);
  callers_.remove(main_actor);
  most_callers_ = std::max(most_callers_, static_cast<int>(callers_.size()));
  if (verdict == check::Verdict::violation) blame({"wrong-result"});
}

// It leaves the history with a timing under which it is wrong, if there is one.
check::Verdict ProgramTrial::judge_every_timing(std::vector<Stamp>& wrong_order) {
  constexpr std::size_t most_remembered = 100'000;
  const Graph& graph = runtime_.guide.graph();
  const auto time_of = [&](Stamp bound) -> std::uint64_t& {
    check::Event& event = history_.events[graph[bound].count];
    return graph[bound].kind == Event::call ? event.called : event.returned;
  };
  std::uint64_t hash = call_orders_.read(graph);
  const auto add = [&](const check::Event& event) {
    const auto& [op, key, value, mode, other, failing] = event.call;
    for (const std::int64_t part : {std::int64_t{op}, key, value, std::int64_t{mode}, other,
                                    std::int64_t{event.result.status}, event.result.value, event.result.other}) {
      hash = engine::mix(hash + static_cast<std::uint64_t>(part));
    }
  };
  std::vector<std::uint64_t> times;
  std::vector<bool> has_bounds(history_.events.size());
  for (const std::vector<Stamp>& bounds : call_orders_.bounds()) {
    for (const Stamp bound : bounds) {
      times.push_back(time_of(bound));
      has_bounds[graph[bound].count] = true;
      add(history_.events[graph[bound].count]);
    }
  }
  for (const check::Event& event : history_.events) {
    if (!has_bounds[event.id]) add(event);
  }
  if (good_timings_.contains(hash)) return check::Verdict::linearizable;

  std::ranges::sort(times);
  check::Verdict worst = check::Verdict::linearizable;
  const bool is_wrong = call_orders_.any_of([&](std::span<const Stamp> order) {
    for (std::size_t position = 0; position < order.size(); ++position) time_of(order[position]) = times[position];
    const check::Verdict verdict = checker_.judge(history_);
    if (verdict != check::Verdict::linearizable) worst = verdict;
    if (verdict == check::Verdict::violation) wrong_order.assign(order.begin(), order.end());
    return verdict == check::Verdict::violation;
  });
  if (good_timings_.size() == most_remembered) good_timings_.clear();
  if (!is_wrong && worst == check::Verdict::linearizable) good_timings_.insert(hash);
  return worst;
}

// A thread may be suspended within a call, for as long as others have calls to make and none of them may rightly wait.
void ProgramTrial::allow_suspension() {
  if (!is_lock_free_) return;
  ActorSet actors;
  for (ActorId actor = 0; actor != threads() && threads_calling_ > 1; ++actor) {
    if (open_calls_[actor].empty()) continue;
    if (contract_.may_wait(history_.events[open_calls_[actor].back()].call))
      return runtime_.execution.allow_suspension({});
    actors.add(actor);
  }
  runtime_.execution.allow_suspension(actors);
}

void ProgramTrial::make_calls(const std::vector<check::Call>& calls, std::size_t thread) {
  for (const check::Call& call : calls) subject_->perform(call, thread);
  subject_->leave(thread);
}

void ProgramTrial::set_up() {
  subject_ = factory_.make(program_, *this).release();
  wants_thresholds_ ? watch_past() : make_calls(program_.before, 0);
}

// The last of the thresholds is the call that it has got to.
void ProgramTrial::watch_past() {
  Novelty& novelty = runtime_.execution.novelty();
  std::vector<std::uint32_t>& thresholds = runtime_.execution.outcome().thresholds;
  novelty.begin_era();
  runtime_.execution.outcome().heap_before_past = std::to_address(runtime_.heap.used().end());
  for (std::uint32_t number = 0; number < program_.before.size(); ++number) {
    const std::uint64_t before = novelty.firsts();
    {
      const Hook hook;
      thresholds.push_back(number);
    }
    subject_->perform(program_.before[number], 0);
    if (novelty.firsts() == before && number + 1 < program_.before.size()) thresholds.pop_back();
  }
  subject_->leave(0);
}

void ProgramTrial::save_set_up() { after_set_up_ = {subject_, history_.events, stamp_, values_alive_}; }

bool ProgramTrial::restore_set_up() {
  if (after_set_up_.subject == nullptr) return false;
  subject_ = after_set_up_.subject;
  history_.events = after_set_up_.events;
  stamp_ = after_set_up_.stamp;
  values_alive_ = after_set_up_.values_alive;
  return true;
}

// With the calls that read an object back, since those need no other thread.
void ProgramTrial::warm_up(std::size_t thread) {
  is_warming_up_ = true;
  check::Subject* own = factory_.make(program_, *this).release();
  for (const check::Call& call : program_.after) own->perform(call, thread);
  own->leave(thread);
  delete own;
  is_warming_up_ = false;
}

void ProgramTrial::run(std::size_t thread) {
  const Conditions& conditions = runtime_.execution.conditions();
  if (conditions.successor) {
    make_calls(program_.threads[thread], thread);
    end_calls();
    replace_object(thread);
  }
  make_calls(program_.threads[thread], thread);
  end_calls();
  if (conditions.warm) outlast_others();
}

void ProgramTrial::end_calls() {
  const Hook hook;
  Guide* guide = runtime_.execution.guide();
  if (guide != nullptr) ends_of_calls_[runtime_.execution.current()] = guide->mark();
  if (--threads_calling_ == 1 || guide != nullptr) runtime_.execution.wake(&threads_calling_);
  allow_suspension();
}

// The threads live on, with whatever they remember of the first object. Its calls are left out of the history.
void ProgramTrial::replace_object(std::size_t thread) {
  const auto meet = [this] {
    const Hook hook;
    runtime_.locks.meet(&subject_, static_cast<unsigned>(threads()));
  };
  const auto force_reuse = [this](bool forced) {
    const Hook hook;
    runtime_.memory.force_reuse(forced);
  };
  meet();
  if (thread == 0) {
    force_reuse(true);
    delete subject_;
    subject_ = factory_.make(program_, *this).release();
    force_reuse(false);
    for (check::Event& event : history_.events) event.result.status = check::skipped;
    threads_calling_ = threads();
    make_calls(program_.before, 0);
  }
  meet();
}

void ProgramTrial::tear_down() {
  make_calls(program_.after, 0);
  delete subject_;
  module_.require_no_failed_assertion();
}

void ProgramTrial::begin(const check::Call& call) noexcept {
  if (is_warming_up_) return;
  const Hook hook;
  if (open_calls() == nullptr) {
    runtime_.execution.refuse("a thread that it started makes a call that the model checks, as a callback would");
  }
  runtime_.execution.pause();
  const ActorId actor = runtime_.execution.current();
  const auto index = static_cast<std::uint32_t>(history_.events.size());
  history_.events.push_back(
      {.call = call, .called = ++stamp_, .thread = actor == main_actor ? 0U : actor, .id = index});
  open_calls_[actor].push_back(index);
  runtime_.begin_call(index);
  allow_suspension();
}

void ProgramTrial::end(const check::Result& result) noexcept {
  if (is_warming_up_) return;
  const Hook hook;
  auto& open = open_calls_[runtime_.execution.current()];
  check::Event& event = history_.events[open.back()];
  open.pop_back();
  event.result = result;
  event.returned = ++stamp_;
  if (result.status != check::skipped) callers_.add(runtime_.execution.current());
  runtime_.end_call(event.id);
  allow_suspension();
}

void ProgramTrial::fail(std::string_view kind, std::string_view message) noexcept {
  const Hook hook;
  std::string text(message);
  if (const auto* open = open_calls(); open != nullptr && !open->empty()) {
    text += check::during_text(contract_, history_.events[open->back()]);
  }
  // By now the stack of an exception has been unwound.
  if (kind == "exception") runtime_.execution.fail({std::string(kind), std::move(text), {runtime_.last_throw()}});
  runtime_.execution.fail_here(std::string(kind), std::move(text));
}

void ProgramTrial::pause() noexcept {
  const Hook hook;
  runtime_.execution.yield();
}

void ProgramTrial::outlast_others() noexcept {
  const Hook hook;
  Execution& execution = runtime_.execution;
  if (execution.current() == main_actor) return;
  const Step wait{Action::outlast, &threads_calling_};
  if (!execution.is_guided() && threads_calling_ > 1) execution.block(wait, no_deadline);
  for (ActorId other = 0; execution.is_guided() && other != threads(); ++other) {
    if (other == execution.current()) continue;
    while (ends_of_calls_[other] == no_event) execution.block(wait, no_deadline);
    runtime_.guide.follow(ends_of_calls_[other], false);
  }
}

void ProgramTrial::cover(std::string_view counter, std::uint64_t amount) noexcept {
  const Hook hook;
  const auto known = counters_.find(counter);
  (known != counters_.end() ? known->second : counters_[std::string(counter)]) += amount;
}

int ProgramTrial::fail_allocation(int nth) noexcept { return std::exchange(runtime_.allocations_until_failure(), nth); }

std::uint64_t ProgramTrial::born() noexcept {
  ++values_alive_;
  return 0;
}

void ProgramTrial::died(std::uint64_t) noexcept { --values_alive_; }

void* ProgramTrial::allocate(std::size_t size) {
  const Hook hook;
  return runtime_.memory.allocate(size, alignof(std::max_align_t));
}

void ProgramTrial::step_on(std::uint64_t shared) noexcept {
  const Hook hook;
  if (Guide* guide = runtime_.execution.guide()) {
    guide->operate(reinterpret_cast<const void*>(shared), Guide::racy_word,
                   operation(Update::add, 1, std::memory_order_relaxed));
  }
}

}  // namespace stressprim::explore
