// How a Guide adds events. guide_waiting.cpp has its loops, and who runs next.
#include <algorithm>

#include <stressprim/scenarios/explore/runtime/guide.hpp>

namespace stressprim::explore {
namespace {

constexpr Stamp most_events = 20'000;
// Further back in a script, an actor's state is not worth its hash. A longer round is merely run once more.
constexpr std::uint32_t longest_hashed_round = 24;

}  // namespace

void Guide::begin(const Script& script) {
  script_ = &script;
  cues_ = script.cues;
  for (Actor& actor : std::span(actors_).first(std::max<std::size_t>(graph_.actors(), main_actor + 1))) {
    actor.loops.clear();
    actor = {std::move(actor.loops)};
  }
  for (const Cue& cue : cues_) actors_[cue.actor].next_cue = no_event, actors_[cue.actor].cues_left = 0;
  following_cues_.resize(cues_.size());
  for (auto number = static_cast<std::uint32_t>(cues_.size()); number-- > 0;) {
    Actor& actor = actors_[cues_[number].actor];
    following_cues_[number] = std::exchange(actor.next_cue, number);
    ++actor.cues_left;
  }
  graph_.clear();
  graph_.add_location(0);  // 0 stands for none
  objects_.clear();
  stopped_.clear();
  yields_ = 0;
  has_exited_ = false;
}

void Guide::report() const {
  GuidedRun& run = execution_.outcome().run;
  for (Stamp stamp = 0; stamp < graph_.size(); ++stamp) run.events.push_back(graph_[stamp]);
  for (std::uint32_t number = 0; number < graph_.locations(); ++number) {
    run.initial_values.push_back(graph_.location(number).initial);
  }
}

std::uint32_t Guide::next_index() const {
  return static_cast<std::uint32_t>(graph_.thread(execution_.current()).size());
}

void Guide::await_turn() {
  while (execution_.pass_to(pick(false))) {
  }
}

void Guide::leave_script() {
  execution_.outcome().run.left_script = true;
  cues_ = cues_.first(graph_.size());
}

const Cue* Guide::cue_for(Event::Kind kind) {
  if (graph_.size() >= cues_.size()) return nullptr;
  const Cue& cue = cues_[graph_.size()];
  if (cue.kind == kind && cue.actor == execution_.current()) return &cue;
  leave_script();
  return nullptr;
}

Stamp Guide::add(Event event, std::uint32_t earlier_writes) {
  if (graph_.size() == most_events) execution_.end(Ending::out_of_steps);
  event.actor = execution_.current();
  if (cue_for(event.kind) != nullptr) {
    self().next_cue = following_cues_[graph_.size()];
    --self().cues_left;
  }
  yields_ = 0;
  return graph_.push(event, earlier_writes);
}

Stamp Guide::add_in_turn(const Event& event) {
  end_echo();
  await_turn();
  return add(event);
}

// A search writes only scripts that the memory model allows. One from a report may be of code that has changed.
bool Guide::try_add(const Event& event, std::uint32_t place) {
  if (execution_.detail() != Detail::steps) return add(event, place), true;
  const bool writes = event.kind == Event::write || event.written();
  if (place < earliest_place(graph_, event.location, last_event(execution_.current())) ||
      (writes && !has_room_after(graph_, event.location, place))) {
    return false;
  }
  if (seq_cst_.holds(graph_, add(event, place))) return true;
  graph_.pop();
  return false;
}

Stamp Guide::add_read(Event request) {
  const std::uint32_t location = request.location;
  if (const Cue* cue = cue_for(Event::read)) {
    const Stamp source = cue->number;
    if (source == no_event ||
        (source < graph_.size() && graph_[source].kind == Event::write && graph_[source].location == location)) {
      request.take(source, graph_.value_of(location, source), cue->variant);
      const std::uint32_t place = source == no_event ? 0 : graph_[source].place;
      if (cue->variant < request.variants() && try_add(request, place)) return graph_.size() - 1;
    }
    leave_script();
  }
  const Stamp latest = graph_.write_at(location, graph_.write_count(location));
  request.take(latest, graph_.value_of(location, latest));
  return add(request);
}

Stamp Guide::add_write(const Event& write) {
  if (write.update != Update::none) return add(write, graph_.place_of(graph_[graph_.size() - 1]));
  if (const Cue* cue = cue_for(Event::write)) {
    const auto place = std::ranges::count_if(graph_.location(write.location).writes,
                                             [&](Stamp other) { return cues_[other].number < cue->number; });
    if (try_add(write, static_cast<std::uint32_t>(place))) return graph_.size() - 1;
    leave_script();
  }
  return add(write);
}

std::optional<Event> Guide::arrive(const Event& request, const void* address) {
  Actor& actor = self();
  const auto low = [](Word word) { return static_cast<std::uint64_t>(word ^ word >> 64); };
  std::uint64_t identity = request.kind;
  for (const std::uint64_t part : {execution_.pc(), reinterpret_cast<std::uintptr_t>(execution_.registers()),
                                   reinterpret_cast<std::uintptr_t>(address), low(request.value), low(request.operand),
                                   low(request.expected), static_cast<std::uint64_t>(request.update)}) {
    identity = engine::mix(identity + part);
  }
  const bool needs_state =
      request.kind != Event::write && actor.echo.period == 0 && actor.cues_left <= longest_hashed_round;
  Loops::Step now =
      actor.loops.arrive({identity, needs_state ? hash_state(execution_.registers(), execution_.stack_end()) : 0});
  if (actor.echo.period == 0) look_for_loop(now);
  if (actor.echo.period != 0) {
    if (std::optional<Event> repeated = repeat(now)) return last_access_ = no_event, repeated;
  }
  await_turn();
  now.index = next_index();
  actor.loops.take(now);
  return std::nullopt;
}

Event Guide::access(Event request, std::uint32_t& location, Word latest) {
  // Otherwise a plain write has made a new object there.
  if (location == 0 || graph_.value_of(location, graph_.write_at(location, graph_.write_count(location))) != latest) {
    location = graph_.add_location(latest);
  }
  request.location = location;
  last_access_ = request.kind == Event::read ? add_read(request) : add_write(request);
  const Event done = graph_[last_access_];
  age_ = graph_.write_count(location) - graph_.place_of(graph_[last_access_]);
  if (done.kind == Event::write || done.written().value_or(done.value) != done.value) self().clock_reads = 0;
  if (done.kind == Event::read && done.written()) add_write(done.write_half());
  if (done.kind == Event::read && done.blocks()) stopped_.push_back(done.actor);
  return done;
}

Event Guide::operate(const void* object, Role role, const Event& request, const std::function<Word()>& actual) {
  if (const std::optional<Event> repeated = arrive(request, object)) return *repeated;
  std::uint32_t& location = objects_[reinterpret_cast<std::uintptr_t>(object) << 2 | role];
  const Word latest =
      actual ? actual() : graph_.value_of(location, graph_.write_at(location, graph_.write_count(location)));
  return access(request, location, latest);
}

void Guide::lock_in_kernel(const void* object) {
  Event request = operation(Update::exchange_if_expected, 1, std::memory_order_acquire);
  request.waits = true;
  if (operate(object, kernel_lock, request).blocks()) execution_.block({Action::await_lock}, no_deadline);
}

void Guide::synchronise() {
  if (last_access_ == no_event) return;
  const Event& event = graph_[last_access_];
  const bool has_source = event.kind == Event::read && event.from != no_event;
  if (has_source) model_.acquire(event.actor, event.order, released_[event.from]);
  const Stamp write = graph_.size() - 1;
  if (graph_[write].kind != Event::write) return;
  if (released_.size() <= write) released_.resize(2 * graph_.size());
  released_[write] = model_.released_by(event.actor, event.order);
  if (has_source) released_[write].join(released_[event.from]);
}

void Guide::fence(std::memory_order order) {
  const Event event{.order = order, .kind = Event::fence};
  if (!arrive(event, nullptr)) add(event);
}

unsigned Guide::choose(Choice choice, unsigned alternatives) {
  Event event{.count = alternatives, .kind = Event::choice, .may_be_spurious = choice == Choice::spurious_event};
  arrive(event, nullptr);
  if (const Cue* cue = cue_for(Event::choice))
    cue->variant < alternatives ? void(event.variant = cue->variant) : leave_script();
  add(event);
  return event.variant;
}

Stamp Guide::mark(Event::Kind kind, std::uint32_t tag) {
  const Stamp stamp = add_in_turn({.count = tag, .kind = kind});
  self().loops.clear();
  self().clock_reads = 0;
  return stamp;
}

void Guide::follow(Stamp other, bool learns) {
  add_in_turn(
      {.order = learns ? std::memory_order_acquire : std::memory_order_relaxed, .from = other, .kind = Event::follow});
  self().loops.clear();
}

void Guide::admit(ActorId actor) {
  if (actor >= most_guided_actors) {
    execution_.refuse("it has more threads at once than the " + std::to_string(most_guided_actors - 1) +
                      " of an exhaustive search");
  }
  Actor& admitted = actors_[actor];
  admitted.loops.clear();
  admitted.echo = {};
  admitted.clock_reads = 0;
  admitted.origin = last_event(execution_.current());
}

void Guide::start_actor() { follow(self().origin, true); }

WideLocation Guide::widen(const void* address, std::size_t size) const {
  WideLocation widest{reinterpret_cast<std::uintptr_t>(address), static_cast<std::uint8_t>(size)};
  for (const WideLocation& wide : script_->wide_locations) {
    if (wide.address <= widest.address && wide.address + wide.size >= widest.address + widest.size) widest = wide;
  }
  return widest;
}

void Guide::start_again_with(WideLocation wide) {
  execution_.outcome().run.wide_location = wide;
  execution_.end(Ending::run_again);
}

bool Guide::is_on_own_stack(const void* address) const {
  return address < execution_.stack_end() && address >= __builtin_frame_address(0);
}

// Time runs ever faster for an actor that does nothing but watch it.
VirtualTime Guide::read_clock() {
  constexpr VirtualTime least_step = 100;
  constexpr std::uint32_t reads_per_doubling = 4;
  constexpr std::uint32_t most_doublings = 14;
  note_change(this);
  if (!execution_.is_alone()) execution_.outcome().limits |= Limit::clock;
  const VirtualTime step = least_step << std::min(self().clock_reads++ / reads_per_doubling, most_doublings);
  model_.advance(execution_.current(), execution_.now() + step);
  return execution_.now();
}

void Guide::sleep(VirtualTime deadline) {
  if (deadline != no_deadline && (is_short(deadline) || self().echo.period != 0 || execution_.is_alone())) {
    model_.advance(execution_.current(), deadline);
    return execution_.yield();
  }
  execution_.block({Action::sleep}, deadline);
}

void Guide::note_time_out(VirtualTime deadline) {
  if (deadline != after_all) model_.advance(execution_.current(), deadline);
  await_turn();
  add({.kind = Event::time_out});
}

void Guide::exit_last() {
  mark();
  has_exited_ = true;
  execution_.block({Action::join}, no_deadline);
  __builtin_unreachable();
}

}  // namespace stressprim::explore
