#include <cerrno>

#include <stressprim/scenarios/explore/runtime/locks.hpp>

namespace stressprim::explore {

Locks::Lock& Locks::find(const void* address) {
  constexpr std::size_t unindexed = 16;
  auto listed = locks_.begin();
  for (std::size_t left = std::min(used_, unindexed); left > 0; --left, ++listed) {
    if (listed->address == address) return *listed;
  }
  if (const auto found = index_.find(address); found != index_.end()) return *found->second;
  if (used_ == locks_.size()) locks_.emplace_back();
  Lock& lock = locks_[used_++];
  lock.holders.clear();
  lock = {.address = address, .holders = std::move(lock.holders)};
  if (used_ > unindexed) index_[address] = &lock;
  return lock;
}

bool Locks::await_lock(Lock& lock, Hold hold, bool writers_first, VirtualTime deadline) {
  const ActorId actor = execution_.current();
  const void* const address = lock.address;
  const auto is_free = [&] {
    if (writers_first && lock.waiting_writers != 0) return false;
    return lock.holders.empty() || (hold == Hold::shared && lock.hold == Hold::shared) ||
           (hold == Hold::recursive && lock.holders.front() == actor);
  };
  constexpr unsigned tries_until_starving = 3;
  for (unsigned tries = 1; memory_.touch(address), !is_free(); ++tries) {
    if (deadline <= execution_.now()) {
      execution_.did({Action::failed_lock, address}, false);
      return false;
    }
    const bool starves = tries >= tries_until_starving && execution_.outcome().started_threads != 0;
    lock.starving += starves;
    lock.waiting_writers += hold != Hold::shared;
    const bool in_time = execution_.block({Action::await_lock, address}, deadline, &lock.holders);
    lock.waiting_writers -= hold != Hold::shared;
    lock.starving -= starves;
    if (!in_time && lock.hold == Hold::shared) execution_.wake(address);  // readers may have queued behind this writer
  }
  return true;
}

bool Locks::lock(const void* address, Hold hold, VirtualTime deadline) {
  execution_.pause_at(address);
  const ActorId actor = execution_.current();
  Lock& lock = find(address);
  const bool writers_first = hold == Hold::shared_after_writers;
  if (writers_first) hold = Hold::shared;
  lock.has_readers |= hold == Hold::shared;
  Guide* guide = execution_.guide();
  if (guide != nullptr && writers_first) execution_.outcome().limits |= Limit::waiting_writer;
  if (guide != nullptr ? !lock_in_graph(*guide, lock, hold, deadline)
                       : !await_lock(lock, hold, writers_first, deadline))
    return false;
  lock.holders.push_back(actor);
  lock.hold = hold;
  model_.learn(actor, lock.from_writers);
  if (hold != Hold::shared) model_.learn(actor, lock.from_readers);
  execution_.did({hold == Hold::shared ? Action::lock_shared : Action::lock, address}, true);
  return true;
}

bool Locks::owns(const void* address) {
  const Lock& lock = find(address);
  return !lock.holders.empty() && lock.holders.front() == execution_.current() && lock.hold != Hold::shared;
}

// Those who await a change block on our record of the lock.
Hold Locks::release(Lock& lock, bool changed) {
  const ActorId actor = execution_.current();
  Guide* guide = execution_.guide();
  if (guide == nullptr && changed) execution_.wake(&lock);
  if (guide != nullptr && changed && owns(lock.address) && lock.is_awaited) wake_from_queue(*guide, &lock, max_actors);
  if (guide != nullptr) unlock_in_graph(*guide, lock);
  memory_.touch(lock.address);
  const auto held = std::ranges::find(lock.holders, actor);
  if (held == lock.holders.end())
    execution_.fail_here("bad-unlock", execution_.name() + " unlocks what it does not hold");
  lock.holders.erase(held);
  const bool is_simulated = execution_.simulation() != nullptr;
  if (!is_simulated) (lock.hold == Hold::shared ? lock.from_readers : lock.from_writers).join(model_.knowledge(actor));
  // A real mutex wakes one waiter. A search wakes all, and so leaves the choice to its scheduler.
  if (lock.holders.empty() && guide == nullptr)
    execution_.wake(lock.address, is_simulated && !lock.has_readers ? 1 : max_actors);
  if (lock.starving != 0) execution_.give_way_next();
  execution_.did({Action::unlock, lock.address}, true);
  return lock.hold;
}

Hold Locks::unlock(const void* address) {
  execution_.pause();
  return release(find(address), true);
}

bool Locks::wait(const void* condition, const void* mutex, VirtualTime deadline) {
  execution_.pause_at(condition);
  Guide* guide = execution_.guide();
  const Waking waking = guide != nullptr ? choose_waking(*guide, deadline) : Waking::early;
  if (waking == Waking::when_woken) enqueue(*guide, condition);
  memory_.touch(condition);
  const Hold hold = release(find(mutex), true);
  const bool spurious =
      guide != nullptr ? waking == Waking::spuriously : execution_.choose(Choice::spurious_event, 2) != 0;
  const Step wait{Action::wait, condition};
  const bool in_time =
      guide != nullptr ? sleep_in_queue(*guide, waking, wait, deadline) : spurious || execution_.block(wait, deadline);
  execution_.did({in_time ? Action::wake : Action::time_out, condition, spurious}, false);
  lock(mutex, hold);
  return in_time;
}

void Locks::notify(const void* condition, unsigned count) {
  execution_.pause_at(condition);
  Guide* guide = execution_.guide();
  const unsigned woken =
      guide != nullptr ? wake_from_queue(*guide, condition, count) : execution_.wake(condition, count);
  memory_.touch(condition);
  execution_.note_notification(condition, woken);
}

bool Locks::await_change(const void* mutex, VirtualTime deadline, bool changed) {
  execution_.pause();
  Lock& held = find(mutex);
  Guide* guide = execution_.guide();
  if (guide != nullptr) {
    if (changed && held.is_awaited) wake_from_queue(*guide, &held, max_actors);
    held.is_awaited = true;
    enqueue(*guide, &held);
  }
  const Hold hold = release(held, changed && guide == nullptr);
  const Step wait{Action::wait, &held};
  const bool in_time =
      guide != nullptr ? sleep_in_queue(*guide, Waking::when_woken, wait, deadline) : execution_.block(wait, deadline);
  lock(mutex, hold);
  return in_time;
}

// The kernel puts a full barrier on both sides of a futex.
int Locks::futex_wait(void* address, std::uint64_t expected, VirtualTime deadline, unsigned size) {
  if (Guide* guide = execution_.guide()) return futex_wait_in_graph(*guide, address, expected, deadline, size);
  execution_.pause_at(address);
  const ActorId actor = execution_.current();
  model_.fence(actor, std::memory_order_seq_cst);
  if (const std::uint64_t found = memory_.peek_futex(address, size); found != expected) {
    execution_.did({Action::load, address, found}, false);
    return EAGAIN;
  }
  // A wait may end for a signal, or for a wake that was meant for an earlier user of this memory.
  constexpr std::array results{0, 0, EINTR};
  const unsigned spurious = execution_.choose(Choice::spurious_event, results.size());
  const bool in_time = spurious != 0 || execution_.block({Action::wait, address, expected}, deadline);
  model_.fence(actor, std::memory_order_seq_cst);
  execution_.did({in_time ? Action::wake : Action::time_out, address, spurious}, false);
  return in_time ? results[spurious] : ETIMEDOUT;
}

// Waking a futex whose memory has been freed is harmless, so it is not touched.
unsigned Locks::futex_wake(const void* address, unsigned count) {
  if (Guide* guide = execution_.guide()) return futex_wake_in_graph(*guide, address, count);
  execution_.pause_at(address);
  model_.fence(execution_.current(), std::memory_order_seq_cst);
  return execution_.notify(address, count);
}

bool Locks::take_unit(sem_t* semaphore, VirtualTime deadline) {
  execution_.pause_at(semaphore);
  if (Guide* guide = execution_.guide(); guide != nullptr && !take_unit_in_graph(*guide, semaphore, deadline))
    return false;
  while (memory_.touch(semaphore), ::sem_trywait(semaphore) != 0) {
    if (deadline <= execution_.now()) {
      execution_.did({Action::failed_lock, semaphore}, false);
      return false;
    }
    execution_.block({Action::wait, semaphore}, deadline);
  }
  take_knowledge(semaphore);
  execution_.did({Action::take_unit, semaphore}, true);
  return true;
}

int Locks::give_unit(sem_t* semaphore) {
  execution_.pause_at(semaphore);
  Guide* guide = execution_.guide();
  guide != nullptr ? add_units_in_graph(*guide, semaphore, 1) : void(execution_.wake(semaphore));
  memory_.touch(semaphore);
  leave_knowledge(semaphore);
  execution_.did({Action::give_unit, semaphore}, true);
  return ::sem_post(semaphore);
}

// A loop may poll it.
void Locks::look_at(sem_t* semaphore) {
  execution_.yield();
  if (Guide* guide = execution_.guide()) add_units_in_graph(*guide, semaphore, 0);
  take_knowledge(semaphore);
}

// The last to arrive hands out what they all knew, before any can arrive again.
bool Locks::meet(const void* barrier, unsigned count) {
  execution_.pause();
  Guide* guide = execution_.guide();
  if (guide != nullptr) arrive_in_graph(*guide, find(barrier), count);
  memory_.touch(barrier);
  leave_knowledge(barrier);
  Lock& meeting = find(barrier);
  meeting.holders.push_back(execution_.current());
  const bool is_last = meeting.holders.size() >= count;
  if (is_last) {
    for (const ActorId actor : std::exchange(meeting.holders, {})) model_.learn(actor, meeting.from_writers);
    execution_.did({Action::notify, barrier, execution_.wake(barrier)}, true);
  } else {
    execution_.block({Action::wait, barrier}, no_deadline);
  }
  return guide != nullptr ? leave_in_graph(*guide, meeting) : is_last;
}

void Locks::acquire_unseen(const void* address) {
  if (Guide* guide = execution_.guide())
    guide->operate(address, Guide::state, operation(Update::add, 0, std::memory_order_acquire));
  take_knowledge(address);
}

void Locks::release_unseen(const void* address) {
  if (Guide* guide = execution_.guide())
    guide->operate(address, Guide::state, operation(Update::add, 0, std::memory_order_release));
  leave_knowledge(address);
}

void Locks::take_knowledge(const void* address) { model_.learn(execution_.current(), find(address).from_writers); }

void Locks::leave_knowledge(const void* address) {
  const ActorId actor = execution_.current();
  find(address).from_writers.join(model_.knowledge(actor));
  model_.tick(actor);
}

}  // namespace stressprim::explore
