// How a Guide stops actors that wait in loops, and who runs next.
//
// A stopped actor goes on in this run only if its round turns out to have mattered. Otherwise the search gives a later
// write to its read, in another. So a run counts only if each stopped actor has seen the last word on what it waits
// for. Then it is a deadlock or a livelock.
#include <algorithm>

#include <stressprim/scenarios/explore/graph/stopped_actors.hpp>
#include <stressprim/scenarios/explore/runtime/guide.hpp>

namespace stressprim::explore {
namespace {

constexpr std::uint32_t most_short_rounds = 16;
constexpr std::uint32_t steps_before_waiting = 25'000;
constexpr std::uint32_t steps_of_livelock = 10'000'000;
constexpr std::uint32_t most_yields = 200'000;

}  // namespace

void Guide::look_for_loop(const Loops::Step& now) {
  Actor& actor = self();
  const ActorId current = execution_.current();
  std::uint32_t period = 0;
  const bool is_scripted = actor.next_cue < cues_.size();
  if (is_scripted) {
    const Cue& cue = cues_[actor.next_cue];
    if (cue.kind == Event::spin && cue.number < next_index()) return spin(cue.number, no_deadline);
    if (cue.kind == Event::echo && cue.number == actor.loops.repeated_round(graph_, current, now)) period = cue.number;
  } else {
    if (const auto first = actor.loops.vain_round(graph_, current, now)) return spin(*first, no_deadline);
    const auto covers_it = [&](const ShortLoop& loop) {
      return loop.actor == current && next_index() >= loop.first_index && next_index() <= loop.last_index;
    };
    if (std::ranges::none_of(script_->short_loops, covers_it))
      period = actor.loops.repeated_round(graph_, current, now);
  }
  if (period == 0) return;
  add_in_turn({.count = period, .kind = Event::echo});
  actor.echo = {.period = period, .began = execution_.now(), .is_scripted = is_scripted};
}

// The loop may be counting its rounds or watching the clock, so it is run on to see whether it ends by itself.
std::optional<Event> Guide::repeat(const Loops::Step& now) {
  Echo& echo = self().echo;
  const auto round = self().loops.steps().last(echo.period);
  const Loops::Step& step = round[echo.steps % echo.period];
  if (step.identity != now.identity) return end_echo(), std::nullopt;
  if (&step == &round.front()) {
    echo.pc = execution_.pc();
    if (echo.steps >= steps_of_livelock) spin(step.index, no_deadline);
    if (!echo.has_waited && (echo.steps >= steps_before_waiting || execution_.now() - echo.began > common_delay)) {
      execution_.outcome().run.waiting_loop = execution_.pc();
      spin(step.index, after_all);
      echo.has_waited = true;
    }
  }
  ++echo.steps;
  return graph_[graph_.thread(execution_.current())[step.index]];
}

void Guide::end_echo() {
  const Echo echo = std::exchange(self().echo, {});
  if (echo.period == 0) return;
  if (!echo.is_scripted && !echo.has_waited && echo.steps <= (most_short_rounds + 1) * echo.period) {
    const std::uint32_t first = next_index() - 1;
    const std::uint32_t events_per_step = 2;
    execution_.outcome().run.short_loop = {execution_.current(), first, first + events_per_step * echo.steps};
    execution_.end(Ending::run_again);
  }
  if (!echo.has_waited) execution_.outcome().run.counted_loop = echo.pc;
  self().loops.clear();
}

void Guide::spin(std::uint32_t first_index, VirtualTime deadline) {
  const ActorId actor = execution_.current();
  await_turn();
  add({.count = first_index, .kind = Event::spin});
  const auto resume = [&] { add_in_turn({.kind = Event::resume}); };
  if (shows_in_atomics(graph_, actor)) {
    // Such a loop is given one round more than it seems to need.
    if (first_index == 0 || graph_[graph_.thread(actor)[first_index - 1]].kind != Event::resume) return resume();
    execution_.outcome().run.writing_loop = execution_.pc();
  }
  stopped_.push_back(actor);
  // Nothing that the others do can then lead to an execution that counts.
  const Graph::Node* read = last_vain_read(graph_, actor);
  if (read != nullptr && graph_.size() > cues_.size() && is_invisible(graph_, actor)) {
    const Stamp stamp = graph_.thread(actor)[read->index];
    if (stamp < cues_.size() && cues_[stamp].is_final &&
        (read->is_spurious() || overwriter_of(graph_, *read) != no_event)) {
      execution_.end(Ending::redundant);
    }
  }
  if (execution_.block({Action::yield}, deadline)) resume();
}

bool Guide::is_pointless(ActorId actor) const {
  return std::ranges::any_of(stopped_, [&](ActorId other) { return has_passed_by(graph_, last_event(actor), other); });
}

bool Guide::sleeps_past_store(Stamp read) {
  const Stamp store = read == no_event ? no_event : overwriter_of(graph_, graph_[read]);
  if (store == no_event) return false;
  seq_cst_.follow(graph_, store);
  return graph_[read].index >= seq_cst_.first_after(graph_[read].actor);
}

ActorId Guide::end_standstill() {
  Wait worst = Wait::hopeless;
  for (const ActorId actor : stopped_) {
    const Disturbance disturbance = disturbance_of(graph_, actor);
    if (disturbance == Disturbance::by_progress) return execution_.wake_actor(actor, nullptr), actor;
    if (disturbance == Disturbance::by_loop) execution_.outcome().limits |= Limit::undone_write;
    worst = std::max(worst, wait_of(graph_, actor));
  }
  if (worst == Wait::outdated) execution_.end(Ending::redundant);
  if (has_exited_) execution_.end(Ending::completed);
  if (const std::optional<ActorId> first = execution_.first_to_time_out()) return execution_.time_out(*first), *first;
  if (worst == Wait::unlucky) {
    execution_.outcome().limits |= Limit::undone_write;
    execution_.end(Ending::redundant);
  }
  execution_.outcome().run.slept_past_store =
      std::ranges::any_of(std::span(actors_).first(graph_.actors()),
                          [&](const Actor& actor) { return sleeps_past_store(actor.futex_read); });
  execution_.fail_at_standstill();
}

ActorId Guide::pick(bool yielding) {
  const ActorId current = execution_.current();
  const ActorSet& runnable = execution_.runnable();
  if (yielding && self().echo.period != 0 && runnable.has(current)) return current;
  if (yielding && ++yields_ > most_yields) execution_.end(Ending::out_of_steps);
  if (graph_.size() < cues_.size()) {
    const Cue& cue = cues_[graph_.size()];
    if (cue.kind == Event::time_out) execution_.time_out(cue.actor);
    if (cue.kind == Event::resume && !is_invisible(graph_, cue.actor)) execution_.wake_actor(cue.actor, nullptr);
    if (runnable.has(cue.actor)) return cue.actor;
    leave_script();
  }
  const auto can_go_on = [&](ActorId actor) { return runnable.has(actor) && !is_pointless(actor); };
  if (!yielding && can_go_on(current)) return current;
  std::size_t next = 2 * max_actors;
  runnable.for_each([&](ActorId actor) {
    const std::size_t distance = actor + (actor > current ? 0 : max_actors);
    if (distance < next && can_go_on(actor)) next = distance;
  });
  return next < 2 * max_actors ? static_cast<ActorId>(next % max_actors) : end_standstill();
}

}  // namespace stressprim::explore
