// How the primitives' slow paths wait for another thread: by spinning, by backing off, or asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

// Polls `done()` before the caller goes to sleep, and returns whether it came true. The default lasts about as long as
// it takes to sleep and be woken. A checking build polls once, so that short programs reach the code that sleeps.
template <class Done>
bool spin_briefly(Done&& done, int pauses = 512) {
  for (int pause = 0; !checking_build && pause < pauses; ++pause) {
    if (done()) return true;
    cpu_relax();
  }
  return done();
}

// For a mutex that is usually held for less time than that.
inline std::unique_lock<std::mutex> lock_spinning(std::mutex& mutex) {
  if (!spin_briefly([&] { return mutex.try_lock(); })) mutex.lock();
  return {mutex, std::adopt_lock};
}

// For a short wait that nobody ends with a wake-up. It spins, then yields because the awaited thread may need this CPU,
// and finally sleeps because yielding would never let a thread of lower priority run.
class Backoff {
 public:
  [[gnu::noinline]] void pause() noexcept {
    if (checking_build) {
      std::this_thread::yield();  // with no count, an exhaustive search sees that each round is like the last
    } else if (pauses_ == spins + yields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (pauses_++ < spins) {
      cpu_relax();
    } else {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr int spins = 128;
  static constexpr int yields = 64;

  int pauses_ = 0;
};

// For critical sections that are usually a few dozen instructions, where a mutex's second atomic operation would show.
class SpinLock {
 public:
  // Acquire: pairs with the release in `unlock`.
  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }

  bool seems_held() const noexcept { return held_.load(std::memory_order_relaxed); }

  void lock() noexcept {
    while (!try_lock()) wait_until_free();
  }

  // Release: pairs with the acquire in `try_lock`.
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait_until_free() const noexcept {
    for (Backoff backoff; seems_held();) backoff.pause();
  }

  std::atomic<bool> held_{false};
};

// Where callers sleep while another thread creates their value. A waiter marks the creation as awaited while it holds
// `mutex`, and a creator calls `wake_all` only if it finds that mark, so a creation with no waiter never comes here.
//
// `std::atomic::wait` is not used, because each shared library may have its own copy of the table of waiters.
struct WaitingRoom {
  [[gnu::noinline]] void wake_all() noexcept {
    const std::lock_guard lock(mutex);
    finished.notify_all();
  }

  std::mutex mutex;
  std::condition_variable finished;
};

}  // namespace stressprim::detail
