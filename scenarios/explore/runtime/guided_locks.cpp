// The events that Locks makes in an exhaustive search. A lock is a location that holds its number of readers, or all
// ones, so that waiting for it makes no execution of its own. The waiters on anything else are the bits of another.
#include <cerrno>

#include <stressprim/scenarios/explore/runtime/locks.hpp>

namespace stressprim::explore {
namespace {

constexpr Word all_ones = ~Word{0};
constexpr auto relaxed = std::memory_order_relaxed;
constexpr auto acquire = std::memory_order_acquire;

const Event giving_back{.order = std::memory_order_release, .kind = Event::write};

Word units_of(sem_t* semaphore) {
  int units = 0;
  ::sem_getvalue(semaphore, &units);
  return static_cast<unsigned>(units);
}

Word state_of(const std::vector<ActorId>& holders, Hold hold) {
  return holders.empty() || hold == Hold::shared ? holders.size() : all_ones;
}

}  // namespace

bool Locks::take_in_graph(Guide& guide, const Step& wait, Event request, VirtualTime deadline,
                          const std::function<Word()>& actual, const std::vector<ActorId>* holders) {
  const bool gives_up =
      deadline <= execution_.now() || (guide.is_short(deadline) && guide.choose(Choice::spurious_event, 2) != 0);
  request.waits = !gives_up;
  const bool taken = guide.operate(wait.address, Guide::state, request, actual).written().has_value();
  memory_.touch(wait.address);
  if (taken) return true;
  gives_up ? model_.advance(execution_.current(), deadline) : void(execution_.block(wait, deadline, holders));
  execution_.did({Action::failed_lock, wait.address}, false);
  return false;
}

bool Locks::lock_in_graph(Guide& guide, Lock& lock, Hold hold, VirtualTime deadline) {
  if (hold == Hold::recursive && owns(lock.address)) return true;
  const Event request = hold == Hold::shared ? operation(Update::add_unless_expected, 1, acquire, all_ones)
                                             : operation(Update::exchange_if_expected, all_ones, acquire);
  return take_in_graph(
      guide, {Action::await_lock, lock.address}, request, deadline, [&] { return state_of(lock.holders, lock.hold); },
      &lock.holders);
}

void Locks::unlock_in_graph(Guide& guide, Lock& lock) {
  const auto held = std::ranges::count(lock.holders, execution_.current());
  if (held == 0 || (lock.hold == Hold::recursive && held > 1)) return;
  guide.operate(lock.address, Guide::state,
                lock.hold == Hold::shared ? operation(Update::subtract, 1, std::memory_order_release) : giving_back,
                [&] { return state_of(lock.holders, lock.hold); });
}

bool Locks::take_unit_in_graph(Guide& guide, sem_t* semaphore, VirtualTime deadline) {
  return take_in_graph(guide, {Action::wait, semaphore}, operation(Update::add_unless_expected, all_ones, acquire),
                       deadline, [=] { return units_of(semaphore); });
}

void Locks::add_units_in_graph(Guide& guide, sem_t* semaphore, unsigned units) {
  guide.operate(semaphore, Guide::state, operation(Update::add, units, std::memory_order_acq_rel),
                [=] { return units_of(semaphore); });
}

Locks::Waking Locks::choose_waking(Guide& guide, VirtualTime deadline) {
  if (deadline <= execution_.now()) return Waking::early;
  return static_cast<Waking>(guide.choose(Choice::spurious_event, guide.is_short(deadline) ? 3 : 2));
}

void Locks::enqueue(Guide& guide, const void* address) {
  wakers_[execution_.current()] = no_event;
  guide.operate(address, Guide::waiters, operation(Update::bit_or, Word{1} << execution_.current(), relaxed));
}

bool Locks::sleep_in_queue(Guide& guide, Waking waking, const Step& wait, VirtualTime deadline) {
  const ActorId actor = execution_.current();
  if (waking == Waking::early) model_.advance(actor, deadline);
  if (waking != Waking::when_woken) return waking == Waking::spuriously;
  if (wakers_[actor] == no_event && !execution_.block(wait, deadline)) {
    guide.operate(wait.address, Guide::waiters, operation(Update::bit_and, ~(Word{1} << actor), relaxed));
    return false;
  }
  guide.follow(wakers_[actor], true);
  return true;
}

unsigned Locks::wake_from_queue(Guide& guide, const void* address, unsigned count) {
  const Update update = count >= most_guided_actors ? Update::clear_all_bits : Update::clear_one_bit;
  unsigned woken = 0;
  do {
    const Event event = guide.operate(address, Guide::waiters, operation(update, 0, relaxed));
    if (!event.written()) break;
    for (auto bits = static_cast<std::uint64_t>(event.value ^ *event.written()); bits != 0; bits &= bits - 1, ++woken) {
      const auto waiter = static_cast<ActorId>(std::countr_zero(bits));
      wakers_[waiter] = guide.last_event(execution_.current());
      execution_.wake_actor(waiter, address);
    }
  } while (update == Update::clear_one_bit && woken < count);
  return woken;
}

// The order of arrival makes no execution of its own, so the same threads must meet each time.
void Locks::arrive_in_graph(Guide& guide, Lock& barrier, unsigned count) {
  const Stamp arrival = guide.mark();
  barrier.arrivals[execution_.current()].push_back(arrival);
  if (barrier.arrivals.size() > count)
    execution_.refuse("more threads use a barrier than it waits for, which an exhaustive search does not model");
}

// The first of them is told that it was the last.
bool Locks::leave_in_graph(Guide& guide, Lock& barrier) {
  const std::size_t round = barrier.arrivals[execution_.current()].size() - 1;
  std::vector<Stamp> others;
  for (const auto& [actor, arrivals] : barrier.arrivals) others.push_back(arrivals.at(round));
  const bool is_first = barrier.arrivals.begin()->first == execution_.current();
  for (const Stamp other : others) guide.follow(other, true);
  return is_first;
}

// As in the kernel, a lock makes comparing the word and joining the queue one step.
int Locks::futex_wait_in_graph(Guide& guide, void* address, std::uint64_t expected, VirtualTime deadline,
                               unsigned size) {
  memory_.fence(std::memory_order_seq_cst);
  guide.lock_in_kernel(address);
  const bool sleeps = memory_.load(address, size, relaxed) == expected;
  guide.note_futex(sleeps);
  const Waking waking = sleeps ? choose_waking(guide, deadline) : Waking::spuriously;
  if (waking == Waking::when_woken) enqueue(guide, address);
  guide.unlock_in_kernel(address);
  if (!sleeps) return EAGAIN;
  const bool in_time = sleep_in_queue(guide, waking, {Action::wait, address, expected}, deadline);
  guide.note_futex(false);
  memory_.fence(std::memory_order_seq_cst);
  execution_.did({in_time ? Action::wake : Action::time_out, address, waking == Waking::spuriously}, false);
  return in_time ? 0 : ETIMEDOUT;
}

unsigned Locks::futex_wake_in_graph(Guide& guide, const void* address, unsigned count) {
  memory_.fence(std::memory_order_seq_cst);
  guide.lock_in_kernel(address);
  const unsigned woken = count == 0 ? 0 : wake_from_queue(guide, address, count);
  guide.unlock_in_kernel(address);
  execution_.note_notification(address, woken);
  return woken;
}

}  // namespace stressprim::explore
