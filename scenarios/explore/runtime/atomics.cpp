// The atomic operations of Memory. Memory itself always holds the latest store.
#include <cstring>

#include <stressprim/scenarios/explore/runtime/memory.hpp>

namespace stressprim::explore {

Location& Memory::location(void* address, std::size_t size) {
  Location& found = model_.locate(shadow_.cell(reinterpret_cast<std::uintptr_t>(address)).locations, address, size);
  // Elsewhere the memory may be a stack, which changes unseen all the time.
  if (found.changed_unseen && (Heap::contains(address) || lies_in(address, statics_))) unseen_store_ = true;
  return found;
}

std::uint16_t Memory::choose_age(Location& place, Choice choice, std::memory_order order) {
  if (choice != Choice::stale_read && !execution_.conditions().reorders) return 0;
  const bool may_come_early = choice == Choice::stale_read && execution_.conditions().reorders;
  const unsigned readable = may_come_early ? model_.loadable(place, execution_.current(), order)
                                           : model_.readable(place, execution_.current(), order);
  if (place.count - readable < place.thinned) execution_.outcome().limits |= Limit::old_store;
  return static_cast<std::uint16_t>(execution_.choose(choice, readable));
}

void Memory::write(Location& location, Step step, std::size_t size, Word value) {
  const Word before = location.at_age(step.age).value;
  Word after = 0;
  std::memcpy(&after, &value, size);
  if (step.age == 0) {
    std::memcpy(const_cast<void*>(step.address), &value, size);
    execution_.novelty().change(step.address, static_cast<std::uint64_t>(before), static_cast<std::uint64_t>(after));
  }
  model_.write(location, step.age, after, execution_.current(), step.order, step.action == Action::update);
  step.value = static_cast<std::uint64_t>(after);
  execution_.did(step, after != before);
}

Word Memory::load(void* address, std::size_t size, std::memory_order order) {
  if (takes_requests()) return request_access(address, size, {.order_otherwise = order, .kind = Event::read}).first;
  execution_.pause_at(address);
  Location& place = location(address, size);
  Step step{Action::load, address, 0, order, choose_age(place, Choice::stale_read, order)};
  const Word value = place.at_age(step.age).value;
  step.value = static_cast<std::uint64_t>(value);
  const bool is_news = model_.read(place, step.age, execution_.current(), order);
  check(step, size, false, true);
  execution_.did(step, is_news);
  return value;
}

void Memory::store(void* address, std::size_t size, Word value, std::memory_order order) {
  if (takes_requests()) {
    request_access(address, size, {.value = value, .order = order, .kind = Event::write});
    return;
  }
  execution_.pause_at(address);
  Step step{Action::store, address, static_cast<std::uint64_t>(value), order};
  check(step, size, true, true);
  Location& place = location(address, size);
  step.age = static_cast<std::uint16_t>(place.with_room(choose_age(place, Choice::late_store, order)));
  write(place, step, size, value);
}

Word Memory::update(void* address, std::size_t size, Update update, Word operand, std::memory_order order) {
  if (takes_requests()) return request_access(address, size, operation(update, operand, order)).first;
  execution_.pause_at(address);
  Location& place = location(address, size);
  const Step step{Action::update, address, 0, order,
                  static_cast<std::uint16_t>(place.with_room(choose_age(place, Choice::late_store, order)))};
  const Word before = place.at_age(step.age).value;
  model_.read(place, step.age, execution_.current(), order);
  check(step, size, true, true);
  write(place, step, size, combine(update, before, operand));
  return before;
}

bool Memory::compare_exchange(void* address, std::size_t size, Exchange& exchange) {
  if (takes_requests()) {
    Event request = operation(Update::exchange_if_expected, exchange.desired, exchange.success, exchange.expected);
    request.order_otherwise = exchange.failure;
    request.may_be_spurious = exchange.weak;
    const auto [found, succeeds] = request_access(address, size, request);
    exchange.expected = found;
    return succeeds;
  }
  execution_.pause_at(address);
  const ActorId actor = execution_.current();
  Location& place = location(address, size);
  std::uint16_t age = choose_age(place, Choice::late_store, exchange.failure);
  if (execution_.conditions().reorders) execution_.next_turn();
  const auto finds_expected = [&] { return place.at_age(age).value == exchange.expected; };
  const bool is_spurious = exchange.weak && finds_expected() && execution_.choose(Choice::spurious_event, 2) != 0;
  while (age != 0 && !is_spurious && finds_expected() &&
         (place.with_room(age) != age || age >= model_.readable(place, actor, exchange.success))) {
    --age;
  }
  const Word found = place.at_age(age).value;
  const bool succeeds = finds_expected() && !is_spurious;
  const Step step{succeeds ? Action::update : Action::failed_exchange, address, static_cast<std::uint64_t>(found),
                  succeeds ? exchange.success : exchange.failure, age};
  model_.read(place, age, actor, step.order);
  check(step, size, succeeds, true);
  if (succeeds) {
    write(place, step, size, exchange.desired);
  } else {
    execution_.did(step, false);
  }
  exchange.expected = found;
  return succeeds;
}

std::pair<Word, bool> Memory::request_access(void* address, std::size_t size, const Event& request) {
  if (Simulation* simulation = execution_.simulation()) return simulation->atomic_access(address, size, request);
  return access_in_graph(*execution_.guide(), address, size, request);
}

std::pair<Word, bool> Memory::access_in_graph(Guide& guide, void* address, std::size_t size, Event request) {
  const WideLocation wide = guide.widen(address, size);
  void* const start = reinterpret_cast<void*>(wide.address);
  const bool only_stores = request.kind == Event::write;
  // A store to a part keeps the rest.
  if (only_stores && wide.size != size) request = operation(Update::exchange, request.value, request.order);
  request.offset = static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(address) - wide.address);
  request.is_atomic = true;
  request.size = static_cast<std::uint8_t>(size);
  if (const auto repeated = guide.arrive(request, address)) {
    return {repeated->part_of(repeated->value), repeated->written().has_value()};
  }

  // The halves of a double word lie in two cells.
  const std::uintptr_t pair = wide.address - wide.address % sizeof(Word);
  if (wide.size == sizeof(Word)
          ? shadow_.cell(pair + Shadow::word_size).locations != 0
          : wide.address >= pair + Shadow::word_size && model_.has_double_word(shadow_.cell(pair).locations)) {
    guide.start_again_with({pair, sizeof(Word)});
  }
  Location& place = location(start, wide.size);
  if (place.mixed) {
    const std::uintptr_t first = std::min(wide.address, reinterpret_cast<std::uintptr_t>(place.address));
    guide.start_again_with({first, std::max(wide.size, place.size)});
  }
  const Event done = guide.access(request, place.in_graph, place.at_age(0).value);
  const std::optional<Word> written = done.kind == Event::write ? done.value : done.written();
  if (written && guide.age() == 0) std::memcpy(start, &(place.at_age(0).value = *written), wide.size);
  guide.synchronise();

  const Action action = only_stores                   ? Action::store
                        : written                     ? Action::update
                        : done.update == Update::none ? Action::load
                                                      : Action::failed_exchange;
  const Step step{action, address, static_cast<std::uint64_t>(done.part_of(written.value_or(done.value))), done.order,
                  static_cast<std::uint16_t>(guide.age())};
  check(step, size, written.has_value(), true);
  execution_.did(step, true);
  return {done.part_of(done.value), written.has_value()};
}

void Memory::fence(std::memory_order order) {
  if (order == std::memory_order_relaxed || execution_.simulation() != nullptr) return;
  Guide* guide = execution_.guide();
  guide != nullptr ? guide->fence(order) : execution_.pause();
  model_.fence(execution_.current(), order);
  execution_.did({.action = Action::fence, .order = order}, false);
}

// In a graph, a barrier meets each thread at one of its signal fences. Both update a location of that thread's.
void Memory::meet_barriers(Guide& guide, ActorId actor) {
  guide.operate(&ignoring_[actor], Guide::state, operation(Update::add, 0, std::memory_order_acq_rel));
  guide.synchronise();
  model_.tick(execution_.current());
}

void Memory::signal_fence() {
  Guide* guide = execution_.guide();
  if (guide == nullptr) return;
  execution_.outcome().run.has_signal_fence = true;
  meet_barriers(*guide, execution_.current());
}

void Memory::process_barrier() {
  if (Simulation* simulation = execution_.simulation()) return simulation->process_barrier();
  if (Guide* guide = execution_.guide()) {
    execution_.outcome().run.has_process_barrier = true;
    fence(std::memory_order_seq_cst);
    guide->lock_in_kernel(&execution_);
    // Threads are started under this location too.
    guide->operate(&execution_, Guide::state, operation(Update::add, 0, std::memory_order_acq_rel));
    guide->synchronise();
    for (ActorId actor = 0, count = execution_.used_actors(); actor < count; ++actor) {
      if (actor != execution_.current()) meet_barriers(*guide, actor);
    }
    guide->unlock_in_kernel(&execution_);
    fence(std::memory_order_seq_cst);
  } else {
    execution_.pause();
    model_.process_barrier(execution_.current());
  }
  execution_.did({Action::process_barrier}, false);
}

std::uint64_t Memory::peek_futex(void* address, unsigned size) {
  if (execution_.simulation() != nullptr) return static_cast<std::uint64_t>(read_word(address, size));
  touch(address);
  Location& place = location(address, size);
  model_.read(place, 0, execution_.current(), std::memory_order_relaxed);
  return static_cast<std::uint64_t>(place.at_age(0).value);
}

}  // namespace stressprim::explore
