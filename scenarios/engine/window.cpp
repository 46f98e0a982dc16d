#include <thread>

#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/engine/window.hpp>

namespace stressprim::engine {

Window::Window(const Clock& clock, const PassOptions& options)
    : clock_(clock),
      options_(options),
      threads_(options.workers),
      disturbances_(options.workers),
      waiting_for_turn_(options.workers) {}

std::size_t Window::add_leader() {
  active_leaders_.fetch_add(1, std::memory_order_relaxed);
  return leaders_.fetch_add(1, std::memory_order_relaxed);
}

// Nobody sleeps here: a worker that had to be woken would start late, inside the measured time.
template <class Last>
bool Window::barrier(Last last) {
  constexpr unsigned spins_before_yield = 1 << 16;
  const std::size_t generation = generation_.load(std::memory_order_relaxed);
  if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == options_.workers) {
    arrived_.store(0, std::memory_order_relaxed);
    more_ = last();
    generation_.store(generation + 1, std::memory_order_release);  // pairs with the acquire below
  }
  for (unsigned spins = 0; generation_.load(std::memory_order_acquire) == generation; ++spins) {
    if (aborted()) return false;
    if (options_.oversubscribed || spins > spins_before_yield) std::this_thread::yield();
  }
  return more_ && !aborted();
}

bool Window::open() {
  return barrier([&] {
    origin_ = opened_at_ = clock_.now();
    return true;
  });
}

bool Window::next_round(const std::function<void()>& reset, bool only_one) {
  return barrier([&] {
    const Nanoseconds arrival = clock_.now();
    const bool first = opened_at_ == 0;
    if (!first && (only_one || arrival >= deadline())) {
      released_at_ = close(arrival);
      return false;
    }
    const Nanoseconds measured = first ? 0 : arrival - origin_;
    if (reset) {
      // Otherwise the heap's layout decides whether a round must fault in the pages that the last one freed.
      if (first) keep_freed_memory();
      reset();
    }
    released_at_ = clock_.now();
    origin_ = released_at_ - measured;
    if (first) opened_at_ = released_at_;
    return true;
  });
}

Nanoseconds Window::poll(Nanoseconds now) {
  const bool due = now >= deadline() && waiting_for_turn_.load(std::memory_order_relaxed) == 0 &&
                   any_operation_.load(std::memory_order_relaxed);
  return due ? close(now) : closed_at();
}

Nanoseconds Window::close(Nanoseconds now) {
  Nanoseconds earlier = 0;
  return closed_at_.compare_exchange_strong(earlier, now, std::memory_order_relaxed) ? now : earlier;
}

}  // namespace stressprim::engine
