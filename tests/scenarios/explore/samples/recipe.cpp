// Runs a Recipe. Its outcome is every value that a thread saw, and what is left at the end.
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <string>

#include <semaphore.h>

#include "sample.hpp"

namespace samples::recipe {

std::array<std::atomic<int>, 2> atomics;
std::atomic<bool> spin_lock;
std::mutex mutex;
std::shared_mutex shared_mutex;
std::condition_variable changed;
sem_t semaphore;
const int semaphore_made = ::sem_init(&semaphore, 0, 0);
int under_mutex;
int under_shared_mutex;
int under_spin_lock;
bool is_signalled;
std::array<std::array<int, 4>, 3> results;
std::array<bool, 3> gave_up;

constexpr auto relaxed = std::memory_order_relaxed;

// What is left of the order for a load, and for a store.
std::memory_order loading(std::memory_order order) {
  return order == std::memory_order_release   ? relaxed
         : order == std::memory_order_acq_rel ? std::memory_order_acquire
                                              : order;
}
std::memory_order storing(std::memory_order order) {
  return order == std::memory_order_acquire   ? relaxed
         : order == std::memory_order_acq_rel ? std::memory_order_release
                                              : order;
}

void go_round(const Recipe::Step& step) {
  if (step.kind == Recipe::poll) return void(std::lock_guard(mutex));
  if (step.kind == Recipe::borrow)
    return atomics[0].fetch_add(1, step.order), void(atomics[0].fetch_sub(1, step.order));
  atomics[0].store(step.value, storing(step.order));
  if (step.kind == Recipe::blink) atomics[0].store(0, storing(step.order));
}

constexpr int given_up = -100;

int perform(const Recipe::Step& step) {
  std::atomic<int>& atomic = atomics.at(static_cast<std::size_t>(step.location));
  const bool gives_up = library.recipe.gives_up;
  int found = step.value % 2;
  switch (step.kind) {
    case Recipe::load:
    case Recipe::skip_if_zero:
      return atomic.load(loading(step.order));
    case Recipe::store:
      return atomic.store(step.value, storing(step.order)), 0;
    case Recipe::add:
      return atomic.fetch_add(1, step.order);
    case Recipe::exchange:
      return atomic.exchange(step.value, step.order);
    case Recipe::compare_exchange:
      return atomic.compare_exchange_strong(found, step.value, step.order, loading(step.order)) ? 99 : found;
    case Recipe::weak_exchange:
      return atomic.compare_exchange_weak(found, step.value, step.order, loading(step.order)) ? 99 : found;
    case Recipe::fence:
      return std::atomic_thread_fence(step.order), 0;
    case Recipe::locked: {
      const std::lock_guard lock(mutex);
      return ++under_mutex;
    }
    case Recipe::try_locked: {
      const std::unique_lock lock(mutex, std::try_to_lock);
      return lock ? ++under_mutex : 0;
    }
    case Recipe::read_locked:
      if (step.location == 0) {
        const std::shared_lock lock(shared_mutex);
        return under_shared_mutex;
      } else {
        const std::lock_guard lock(shared_mutex);
        return ++under_shared_mutex;
      }
    case Recipe::spin_locked:
      while (spin_lock.exchange(true, std::memory_order_acquire)) {
        if (gives_up) return given_up;
      }
      found = ++under_spin_lock;
      return spin_lock.store(false, std::memory_order_release), found;
    case Recipe::await:
      while ((found = atomic.load(loading(step.order))) == 0) {
        if (gives_up) return given_up;
      }
      return found;
    case Recipe::wait: {
      std::unique_lock lock(mutex);
      changed.wait(lock, [] { return is_signalled; });
      return ++under_mutex;
    }
    case Recipe::signal: {
      const std::lock_guard lock(mutex);
      is_signalled = true;
    }
      return step.location == 0 ? changed.notify_one() : changed.notify_all(), 0;
    case Recipe::post:
      return ::sem_post(&semaphore);
    case Recipe::take:
      return ::sem_wait(&semaphore);
    case Recipe::beat:
    case Recipe::blink:
    case Recipe::borrow:
    case Recipe::poll:
      for (int round = 0; (found = atomics[1].load(loading(step.order))) == 0; round += gives_up ? 1 : 0) {
        if (round == library.recipe.rounds) return given_up;
        go_round(step);
      }
      return found;
    default:
      return 0;
  }
}

void finish() {
  std::string log;
  for (const auto& thread : results) {
    for (const int result : thread) log += std::to_string(result) + ',';
  }
  log += std::to_string(atomics[0].load()) + ',' + std::to_string(atomics[1].load());
  std::snprintf(library.log.data(), library.log.size(), "%s", gave_up != std::array<bool, 3>{} ? "void" : log.c_str());
}

template <std::size_t thread>
void run() {
  if (thread == 0) library.finish = finish;
  const auto& steps = library.recipe.steps[thread];
  for (std::size_t index = 0; index < steps.size() && !gave_up[thread]; ++index) {
    const int result = results[thread][index] = perform(steps[index]);
    gave_up[thread] = result == given_up;
    if (steps[index].kind == Recipe::skip_if_zero && result == 0) ++index;
  }
}

const Add recipe{"recipe", {run<0>, run<1>, run<2>}};

}  // namespace samples::recipe
