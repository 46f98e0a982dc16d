#include <bit>
#include <csignal>

#include <stressprim/scenarios/explore/runtime/guide.hpp>
#include <stressprim/scenarios/explore/simulation/simulation.hpp>

namespace stressprim::explore {
namespace {

constexpr VirtualTime start_of_time = 1'000'000 * one_second;
constexpr VirtualTime start_of_2026 = 1'767'225'600 * one_second;  // a program may well look at the date
constexpr VirtualTime step_time = 100;
constexpr VirtualTime stalled_step_time = one_second / 1000;

constexpr std::uint32_t stall_length = 5'000;
constexpr std::uint32_t turns_after_time_out = 100;
constexpr std::uint32_t livelock_length = 200'000;
constexpr std::uint32_t patience_factor = 50;
constexpr std::size_t max_trace_length = 400'000;

}  // namespace

void Execution::reset(Carriers& carriers, Scale scale, Detail detail) {
  carriers_ = &carriers;
  scheduler_ = nullptr;
  guide_ = nullptr;
  scale_ = scale;
  detail_ = detail;
  ended_ = awaits_alarm_ = false;
  static_cast<Findings&>(outcome_.run) = {};
  outcome_.focus.object = nullptr;
  outcome_.thresholds.clear();
  focus_seed_ = 0;
  uses_.clear();
  computing_turns_left_ = UINT64_MAX;
  most_steps_ = UINT32_MAX;
  outcome_.run.events.clear();
  outcome_.run.initial_values.clear();
  outcome_.run.call_order.clear();
  outcome_.ending = Ending::completed;
  outcome_.fault = {};
  outcome_.races.clear();
  outcome_.schedule.conditions = {.reuse = Reuse::newest};
  outcome_.trace.steps.clear();
  calls_.reset();
  idle_until_ = scale == Scale::program ? start_of_2026 : start_of_time;
  std::fill_n(next_objects_.begin(), used_actors_, nullptr);
  std::fill_n(actors_.begin(), std::exchange(used_actors_, main_actor + 1), Actor{.waiting_since = idle_until_});
  current_ = main_actor;
  runnable_ = blocked_ = timed_ = suspendable_ = {};
  suspended_.reset();
  initialisers_ = 0;
  runnable_.add(main_actor);
  skippable_ = 0;
  frame_ = unjoined_ = 0;
  begin_afresh(idle_until_);
}

void Execution::begin_afresh(VirtualTime now) {
  now_ = now;
  static_cast<Counts&>(outcome_) = {};
  outcome_.schedule.departures.clear();
  actors_[main_actor] = {.waiting_since = now, .stack_end = actors_[main_actor].stack_end};
  notifications_.clear();
  polling_.reset();
  useful_steps_ = idle_steps_ = run_length_ = stretch_start_ = plain_accesses_ = 0;
}

void Execution::follow(Scheduler& scheduler, const Conditions& conditions, Guide* guide) {
  scheduler_ = &scheduler;
  guide_ = guide;
  if (guide != nullptr) model_.advance(main_actor, now_);
  outcome_.schedule.conditions = conditions;
  skippable_ = conditions.punctual ? common_delay : skippable_time;
  slices_to_ignore_ = conditions.ignored_slices;
  yields_to_ignore_ = conditions.ignored_yields;
}

Object Execution::object_at(const void* address) {
  if (Heap::contains(address)) {
    const Heap::Block& block = heap_.block_at(address);
    const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - block.start);
    return {Object::Kind::heap, offset, block.size, block.allocated};
  }
  for (const Actor& actor : std::span(actors_).first(used_actors_)) {
    if (actor.has_on_stack(address)) return {.kind = Object::Kind::stack, .allocation = {.thread = actor.thread}};
  }
  return {};
}

Evidence Execution::evidence(const Step& step, const Site& site, std::string role) {
  return {trace(step, site), std::move(role), outcome_.trace.stack_at(site)};
}

void Execution::did(const Step& step, bool progress) {
  Actor& actor = actors_[current_];
  actor.last_step = step;
  actor.last_site = site();
  if (simulation_ != nullptr) return simulation_->did(step);
  if (is_starting()) return;
  const std::array<std::uint8_t, 4> essence{static_cast<std::uint8_t>(current_), static_cast<std::uint8_t>(step.action),
                                            static_cast<std::uint8_t>(step.order), static_cast<std::uint8_t>(step.age)};
  outcome_.hash = engine::mix(outcome_.hash + 1 + std::bit_cast<std::uint32_t>(essence));
  outcome_.stale_reads += step.age != 0;
  ++outcome_.steps;
  if (guide_ == nullptr && !is_alone()) novelty_.step(step, current_, here_.pc);
  outcome_.synchronising_steps +=
      (step.action >= Action::load && step.action <= Action::notify) || step.action >= Action::start_thread;
  model_.tick(current_);
  if (detail_ == Detail::steps && outcome_.trace.steps.size() < max_trace_length) {
    outcome_.trace.steps.push_back(trace(step, actor.last_site));
  }
  // A test's threads publish under locks as much as through atomics.
  actor.has_written =
      progress && (step.action == Action::store || step.action == Action::update || step.action == Action::racy_write ||
                   (step.action == Action::unlock && outcome_.started_threads != 0));
  useful_steps_ += progress;
  if (progress && (step.action < Action::lock || step.action > Action::unlock)) {
    actor.waiting_since = now_;
    polling_.reset();
  } else if (outcome_.started_threads != 0) {
    polling_.count_step();
    actor.gives_way |= step.action == Action::unlock && polling_.steps() > time_slice;
  }
  actor.idle_steps = progress ? 0 : actor.idle_steps + 1;
  idle_steps_ = progress ? 0 : idle_steps_ + 1;
}

unsigned Execution::choose(Choice choice, unsigned alternatives) {
  if (alternatives < 2 || is_starting()) return 0;
  if (simulation_ != nullptr)
    return choice == Choice::any ? static_cast<unsigned>(simulation_->random().below(alternatives)) : 0;
  if (guide_ != nullptr) return is_alone() ? 0 : guide_->choose(choice, alternatives);
  const Moment moment{current_, actors_[current_].turns};
  ++outcome_.decisions;
  const unsigned chosen = scheduler_->choose(moment, choice, alternatives);
  if (chosen != 0) outcome_.schedule.departures.push_back({moment, false, chosen});
  return chosen;
}

void Execution::check_limits() {
  const bool may_be_past = conditions().settled && is_alone();
  const std::uint32_t max_useful_steps = scale_ == Scale::program ? 10'000'000 : may_be_past ? 500'000 : 20'000;
  const std::uint32_t max_steps = scale_ == Scale::program ? 30'000'000 : 2'000'000;
  const std::uint32_t patience = conditions().patient ? patience_factor : 1;
  if (suspended_) {
    const std::uint32_t allowed = conditions().patient ? livelock_length * patience_factor / 10 : stall_length;
    if (outcome_.steps - last_return_ > allowed) fail_not_lock_free();
    return;
  }
  if (idle_steps_ > livelock_length * patience) fail_livelocked();
  if (useful_steps_ > max_useful_steps || outcome_.steps - outcome_.ignored_steps > max_steps * patience ||
      outcome_.steps > most_steps_) {
    end(Ending::out_of_steps);
  }
}

void Execution::allow_suspension(const ActorSet& actors) {
  suspendable_ = actors;
  last_return_ = outcome_.steps;
  if (suspended_ && !actors.has(*suspended_)) runnable_.add(*std::exchange(suspended_, std::nullopt));
}

void Execution::consider_suspension() {
  if (!runnable_.has(current_) || initialisers_ != 0 || ++outcome_.suspension_points != conditions().suspension) return;
  suspended_ = current_;
  suspended_at_ = site();
  last_return_ = outcome_.steps;
  runnable_.remove(current_);
}

void Execution::pause(bool yielding) {
  if (simulation_ != nullptr) return simulation_->pause(yielding);
  if (guide_ != nullptr) {
    plain_accesses_ = 0;
    if (is_alone()) check_limits();
    if (yielding || !runnable_.has(current_)) pass_to(guide_->pick(true));
    return;
  }
  check_limits();
  if (suspendable_.has(current_)) consider_suspension();
  plain_accesses_ = 0;
  pass_time();
  if (is_starting()) {
    if (yielding) now_ += stalled_step_time;  // or a wait that spins on the clock would take for ever
    return;
  }
  Actor& actor = actors_[current_];
  const bool spins = actor.idle_steps != 0 && actor.idle_steps % spin_length == 0;
  pass_to(pick(must_give_way(std::exchange(actor.gives_way, false) || yielding || spins)));
}

bool Execution::pass_to(ActorId next) {
  if (next == current_) return false;
  run_length_ = 0;
  stretch_start_ = outcome_.steps;
  const Place here = here_;
  const std::uint32_t frame = std::exchange(frame_, 0);
  carriers_->pass(std::exchange(current_, next), next);
  here_ = here;
  frame_ = frame;
  return true;
}

// Steps that an actor takes only because the others are held back say nothing of its code, and count towards no limit
// but that on time.
bool Execution::must_give_way(bool yielding) {
  const bool slice_ends = ++run_length_ % time_slice == 0;
  if (!yielding && !slice_ends) return false;
  const std::uint32_t stretch = outcome_.steps - std::exchange(stretch_start_, outcome_.steps);
  std::uint32_t& to_ignore = !yielding && slices_to_ignore_ > 0 ? slices_to_ignore_ : yields_to_ignore_;
  if (to_ignore == 0 || (!others_can_run() && !timed_.has_other_than(current_))) return true;
  if (stretch * step_time > skippable_) return true;
  skip(stretch * step_time);
  --to_ignore;
  outcome_.ignored_steps += stretch;
  useful_steps_ -= std::min(useful_steps_, stretch);
  idle_steps_ -= std::min(idle_steps_, stretch);
  polling_.discount(stretch);
  return false;
}

void Execution::skip(VirtualTime time) {
  skippable_ -= time;
  outcome_.skipped_time += time;
}

VirtualTime Execution::read_clock() {
  constexpr std::array<VirtualTime, 4> leaps{0, one_second / 100'000, one_second / 1000, skippable_time};
  if (guide_ != nullptr) return guide_->read_clock();
  if (simulation_ != nullptr) return simulation_->read_clock(), now_;
  pause();
  const VirtualTime leap = std::min(leaps[choose(Choice::spurious_event, leaps.size())], skippable_ / 2);
  skip(leap);
  idle_until_ += leap;
  advance_to(now_ + leap);
  note_wait(now_ + skippable_time / 10);  // leaps never quite use up the time
  did({Action::read_clock}, false);
  return now_;
}

// The wait may be one of many short ones, or a loop that reads the clock.
void Execution::note_wait(VirtualTime end) {
  if (guide_ == nullptr && others_can_run() && end - actors_[current_].waiting_since > skippable_time)
    outcome_.limits |= Limit::long_wait;
}

void Execution::yield() {
  pause(true);
  did({Action::yield}, false);
}

void Execution::sleep(VirtualTime deadline) {
  guide_ != nullptr ? guide_->sleep(deadline) : void(block({Action::sleep}, deadline));
}

ActorId Execution::pick(bool yielding) {
  Actor& actor = actors_[current_];
  ActorSet with_timed;
  if (!timed_.empty()) {
    with_timed = runnable_;
    timed_.for_each([&](ActorId waiter) {
      if (actors_[waiter].deadline - now_ <= skippable_) with_timed.add(waiter);
    });
  }
  const SchedulingPoint at{{current_, ++actor.turns},
                           runnable_,
                           timed_.empty() ? runnable_ : with_timed,
                           yielding,
                           actor.has_written,
                           outcome_.started_threads == 0 ? nullptr : kinds_.data(),
                           next_objects_.data()};
  const ActorId plain = plain_pick(at);
  if (at.candidates.size() == 1) return plain;
  ++outcome_.picks;
  ++outcome_.decisions;
  const ActorId next = scheduler_->pick(at);
  if (next != plain) outcome_.schedule.departures.push_back({at.moment, true, next});
  if (timed_.has(next)) {
    skip(actors_[next].deadline - now_);
    idle_until_ += std::max<VirtualTime>(actors_[next].deadline - now_, 0);
    advance_to(actors_[next].deadline);
  }
  return next;
}

// Nothing but time can help: all are blocked, or have spun or polled for long. One whose wait has only just ended may
// yet do something.
bool Execution::is_stalled() const {
  if (runnable_.empty()) return true;
  if (idle_steps_ <= stall_length && polling_.steps() <= stall_length) return false;
  bool has_just_woken = false;
  runnable_.for_each([&](ActorId one) {
    has_just_woken |=
        actors_[one].timed_out && actors_[one].turns - actors_[one].turn_of_time_out < turns_after_time_out;
  });
  return !has_just_woken;
}

void Execution::pass_time() {
  const bool stalled = is_stalled();
  if (stalled && !timed_.empty()) {
    const VirtualTime next = actors_[*first_to_time_out()].deadline;
    if (runnable_.empty()) idle_until_ += std::max<VirtualTime>(next - now_, 0);
    return advance_to(next);
  }
  if (runnable_.empty()) suspended_ ? fail_not_lock_free() : fail_deadlocked();
  advance_to(now_ + (stalled ? stalled_step_time : step_time));
}

void Execution::advance_to(VirtualTime time) {
  now_ = std::max(now_, time);
  timed_.for_each([&](ActorId waiter) {
    if (actors_[waiter].deadline <= now_) time_out(waiter);
  });
}

void Execution::time_out(ActorId actor) {
  if (!timed_.has(actor)) return;
  actors_[actor].timed_out = true;
  actors_[actor].turn_of_time_out = actors_[actor].turns;
  unblock(actor);
}

std::optional<ActorId> Execution::first_to_time_out() const {
  std::optional<ActorId> first;
  timed_.for_each([&](ActorId waiter) {
    if (!first || actors_[waiter].deadline < actors_[*first].deadline) first = waiter;
  });
  return first;
}

bool Execution::block(const Step& wait, VirtualTime deadline, const std::vector<ActorId>* holders) {
  Actor& actor = actors_[current_];
  did(wait, false);
  actor.holders = holders;
  actor.deadline = deadline;
  actor.timed_out = false;
  runnable_.remove(current_);
  blocked_.add(current_);
  if (deadline != no_deadline) {
    note_wait(deadline);
    timed_.add(current_);
  }
  if (guide_ != nullptr && deadline != no_deadline) guide_->note_timed_wait(deadline);
  pause(deadline != no_deadline);
  if (guide_ != nullptr && actor.timed_out) guide_->note_time_out(deadline);
  return !actor.timed_out;
}

void Execution::unblock(ActorId actor) {
  runnable_.add(actor);
  blocked_.remove(actor);
  timed_.remove(actor);
  if (simulation_ != nullptr) queue_turn(actor, now_ + 1);
}

unsigned Execution::wake(const void* address, unsigned count) {
  std::array<ActorId, max_actors> waiters;
  unsigned waiting = 0;
  blocked_.for_each([&](ActorId actor) {
    if (actors_[actor].last_step.address == address) waiters[waiting++] = actor;
  });
  const unsigned first = count < waiting ? choose(Choice::any, waiting) : 0;
  const unsigned woken = std::min(count, waiting);
  for (unsigned index = 0; index < woken; ++index) unblock(waiters[(first + index) % waiting]);
  return woken;
}

void Execution::wake_actor(ActorId actor, const void* address) {
  if (blocked_.has(actor) && actors_[actor].last_step.address == address) unblock(actor);
}

unsigned Execution::note_notification(const void* address, unsigned woken) {
  constexpr std::ptrdiff_t most_searched = 32;
  did({Action::notify, address, woken}, true);
  if (simulation_ != nullptr) return woken;
  const auto recent = notifications_.end() - std::min(most_searched, std::ssize(notifications_));
  const auto same =
      std::find_if(recent, notifications_.end(), [&](const auto& one) { return one.first.address == address; });
  const std::pair notification(actors_[current_].last_step, actors_[current_].last_site);
  if (same != notifications_.end())
    *same = notification;
  else
    notifications_.push_back(notification);
  return woken;
}

void Execution::start(ActorId actor, int thread, std::uintptr_t kind) {
  used_actors_ = std::max<std::size_t>(used_actors_, actor + 1U);
  if (guide_ != nullptr) guide_->admit(actor);
  model_.admit(actor);
  model_.learn(actor, model_.knowledge(current_));
  actors_[actor].thread = thread;
  if (kind != 0) actors_[actor].waiting_since = now_;
  kinds_[actor] = kind;
  runnable_.add(actor);
  if (simulation_ != nullptr) queue_turn(actor, now_ + 1);
  ++unjoined_;
  outcome_.most_threads = std::max(outcome_.most_threads, living_actors());
}

void Execution::joined(ActorId actor) {
  if (guide_ != nullptr) guide_->follow(guide_->last_event(actor), true);
  model_.learn(current_, model_.knowledge(actor));
  --unjoined_;
}

void Execution::exit_actor(const void* awaited) {
  if (awaited != nullptr) wake(awaited);
  did({Action::exit}, true);
  runnable_.remove(current_);
  unjoined_ += current_ == main_actor;
  pause();
  frame_ = 0;
}

void Execution::report_focus() {
  constexpr int most_draws = 8;
  engine::Random random(focus_seed_);
  Focus& focus = outcome_.focus;
  for (int draw = 0; draw < most_draws && focus.object == nullptr; ++draw) {
    const void* object = uses_[random.below(uses_.size())].first;
    focus.steps.assign(used_actors_, 0);
    for (const auto& [used, actor] : uses_) focus.steps[actor] += used == object ? 1 : 0;
    if (std::ranges::count(focus.steps, 0U) + 1 < std::ssize(focus.steps)) focus.object = object;
  }
}

void Execution::end(Ending ending, Fault fault) {
  ended_ = true;
  if (guide_ != nullptr) guide_->report();
  if (simulation_ != nullptr) outcome_.profile = simulation_->profile();
  if (!uses_.empty()) report_focus();
  outcome_.ending = ending;
  outcome_.fault = std::move(fault);
  if (trap_ && ending == Ending::failed) std::raise(SIGTRAP);
  carriers_->suspend(current_);
  __builtin_unreachable();
}

void Execution::refuse(std::string reason) {
  const Site at{.pc = here_.pc, .frame = calls_.unwind(here_.pc, frame_), .thread = thread_of(current_)};
  end(Ending::unsupported, {.message = std::move(reason), .evidence = {evidence({Action::fault}, at, {})}});
}

void Execution::fail_here(std::string kind, std::string message, int signal) {
  fail({std::move(kind), std::move(message), {evidence({Action::fault}, "fails")}, signal});
}

}  // namespace stressprim::explore
