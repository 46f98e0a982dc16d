#include <cstring>

#include <stressprim/scenarios/explore/simulation/simulation.hpp>

namespace stressprim::explore {
namespace {

// In nanoseconds, and about what they take on a real core.
constexpr VirtualTime allocator_call_time = 10;
constexpr VirtualTime clock_call_time = 20;
constexpr VirtualTime yield_time = 200;

constexpr VirtualTime longest_lead = 64;

}  // namespace

Profile Simulation::profile() const {
  Profile found{totals_, lines_.profiles(), locks_.profiles()};
  found.totals.transfers = lines_.transfers();
  return found;
}

void Simulation::count_step() {
  if (!follows()) return;
  ++steps_;
  totals_.steps += counts_ ? 1 : 0;
}

void Simulation::spend(VirtualTime time) {
  core().lead += time;
  count_work(time);
}

void Simulation::count_work(VirtualTime time) {
  Core& own = core();
  if (own.spinning.delay() != 0 || own.awaited_lock != nullptr) return;
  own.done.work += static_cast<std::uint64_t>(time);
  if (counts_ && follows()) totals_.work += static_cast<std::uint64_t>(time);
}

// Now and then a core loses a nanosecond, or two that run the same loop would keep one phase for ever.
void Simulation::take_turn() {
  constexpr std::uint64_t turns_per_slip = 64;
  const bool slips = follows() && random_.next() % turns_per_slip == 0;
  execution_.take_turn(std::exchange(core().lead, 0) + (slips ? 1 : 0));
  if (totals_.steps >= plan_.steps) execution_.end(Ending::out_of_steps);
}

void Simulation::take_turn_if_ahead() {
  if (core().lead >= longest_lead) take_turn();
}

Lines::Line& Simulation::approach(std::uintptr_t address, bool writes, bool may_switch) {
  Lines::Line& line = lines_.at(address);
  core().spinning.step();
  spend(1);
  if (may_switch) line.is_quiet(execution_.current(), writes) ? take_turn_if_ahead() : take_turn();
  return line;
}

void Simulation::touch(Lines::Line& line, const Lines::Access& access) {
  count_step();
  totals_.accesses += counts_ ? 1 : 0;
  core().done.transfers += lines_.access(line, access, counts_) ? 1 : 0;
}

// A library that makes an access on its caller's behalf may hold a real lock, so no other core may run then.
void Simulation::plain_access(const void* address, std::size_t size, bool writes) {
  if (!follows()) return;
  if (size > Heap::capacity) execution_.fail_here("crash", "an access of " + bytes_text(size));
  if (writes && !execution_.is_on_own_stack(address)) core().spinning.progress();
  auto at = reinterpret_cast<std::uintptr_t>(address);
  for (std::size_t length = 0; size != 0; at += length, size -= length) {
    length = std::min(size, line_size - at % line_size);
    Lines::Line& line = approach(at, writes, execution_.is_in_instrumented_code());
    touch(line, {at, length, writes ? Use::write : Use::read, execution_.current()});
  }
}

std::pair<Word, bool> Simulation::atomic_access(void* address, std::size_t size, Event request) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const bool only_stores = request.kind == Event::write;
  // A failed exchange takes the line too.
  const Use use = only_stores ? Use::write : request.update != Update::none ? Use::update : Use::read;
  Lines::Line* line = follows() ? &approach(at, use != Use::read, true) : nullptr;

  const Word before = read_word(address, size);
  request.size = static_cast<std::uint8_t>(size);
  if (!only_stores) request.take(no_event, before);
  const std::optional<Word> after = only_stores ? request.value : request.written();
  if (after) std::memcpy(address, &*after, size);
  if (line == nullptr) return {before, after.has_value()};

  Core& own = core();
  Lines::Access access{at, std::min(size, line_size - at % line_size), use, execution_.current()};
  const HeldLocks::Done done = own.done;
  const bool changes = only_stores || after.value_or(before) != before;
  if (!changes) {
    const Site site = execution_.site();
    const Spinning::Look look =
        own.spinning.look(site.pc + (std::uint64_t{site.frame} << 48), address, static_cast<std::uint64_t>(before));
    access.is_waiting = look == Spinning::Look::waits;
    access.ends_wait = look == Spinning::Look::ends_wait;
    own.lead += own.spinning.delay();
  }
  touch(*line, access);
  if (changes) {
    follow_atomic_lock(address, before, *after, request, done);
    own.spinning.progress();
  }
  return {before, after.has_value()};
}

void Simulation::follow_atomic_lock(const void* address, Word before, Word after, const Event& request,
                                    const HeldLocks::Done& done) {
  const ActorId actor = execution_.current();
  if (releases(request.order) && locks_.release(actor, address, after, core().done, counts_)) return;
  if (request.kind == Event::write || !acquires(request.order)) return;
  locks_.acquire(actor, {address, execution_.site(), done, false, core().spinning.awaited() == address, before});
}

void Simulation::touch_lock(const void* address, Use use, bool is_waiting) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const std::size_t size = std::min(sizeof(int), line_size - at % line_size);
  touch(lines_.at(at), {at, size, use, execution_.current(), is_waiting});
}

// The first attempt at a lock is work, and so is the one that succeeds.
void Simulation::did(const Step& step) {
  if (!follows() || step.address == nullptr) return;
  Core& own = core();
  const HeldLocks::Done done = own.done;
  switch (step.action) {
    case Action::lock:
    case Action::lock_shared: {
      const bool is_shared = step.action == Action::lock_shared;
      const bool has_waited = std::exchange(own.awaited_lock, nullptr) == step.address;
      own.spinning.progress();
      touch_lock(step.address, is_shared ? Use::shared_lock : Use::lock, false);
      return locks_.acquire(execution_.current(), {step.address, execution_.site(), done, is_shared, has_waited});
    }
    case Action::failed_lock:
    case Action::await_lock:
      return touch_lock(step.address, Use::lock, std::exchange(own.awaited_lock, step.address) == step.address);
    case Action::unlock:
      touch_lock(step.address, Use::lock, false);
      locks_.release(execution_.current(), step.address, std::nullopt, own.done, counts_);
      return;
    case Action::notify:
      return touch_lock(step.address, step.value != 0 ? Use::update : Use::read, false);
    case Action::wake:
    case Action::take_unit:
    case Action::give_unit:
      return touch_lock(step.address, Use::update, false);
    default:
      return;
  }
}

Heap::Block* Simulation::allocate(std::size_t size, std::size_t alignment) {
  spend(allocator_call_time);
  return heaps_.allocate(execution_.current(), size, alignment);
}

// The allocator links a free block through its first word.
void Simulation::deallocate(Heap::Block& block) {
  spend(allocator_call_time);
  plain_access(block.start, sizeof(void*), true);
  heaps_.deallocate(execution_.current(), block);
}

// A core that keeps trying a lock is no faster than one that spins.
void Simulation::pause(bool yielding) {
  Core& own = core();
  if (yielding || own.awaited_lock != nullptr) {
    own.lead += yielding ? yield_time : clock_call_time;
  } else {
    spend(1);
  }
  if (yielding) count_step();
  take_turn();
}

void Simulation::read_clock() {
  spend(clock_call_time);
  count_step();
  take_turn();
}

void Simulation::end_operation(bool succeeded) {
  if (succeeded) {
    core().spinning.progress();
    core().awaited_lock = nullptr;
  } else {
    core().lead += core().spinning.fail();
  }
  count_step();
  spend(1);
  take_turn_if_ahead();
}

}  // namespace stressprim::explore
