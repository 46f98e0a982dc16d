// The two ways in which an interner's writers wait: briefly for a lock, and asleep for a constructor.
//
// Neither uses `atomic::wait`, whose count of waiters is a static that two shared libraries may not share.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail::interning {

// Held for a few instructions, or while a table grows.
class BriefLock {
 public:
  void lock() noexcept {
    // Pairs with the release in `unlock`.
    while (held_.exchange(true, std::memory_order_acquire)) wait_until_free();
  }

  // Pairs with the acquire in `lock`.
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  static constexpr int spins = checking_build ? 1 : 128;
  static constexpr int yields = 64;
  static constexpr std::chrono::microseconds nap{50};

  // Ends by sleeping, since yielding would never let a holder of lower priority run.
  [[gnu::noinline]] void wait_until_free() const noexcept {
    for (int attempt = 0; held_.load(std::memory_order_relaxed);) {
      if (attempt == spins + yields) {
        std::this_thread::sleep_for(nap);
      } else if (attempt++ < spins) {
        cpu_relax();
      } else {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> held_{false};
};

// A sleeping thread, on its own stack.
class Sleeper {
 public:
  explicit Sleeper(Sleeper* next) noexcept : next_(next) {}

  void sleep() {
    std::unique_lock lock(mutex_);
    wakeup_.wait(lock, [this] { return woken_; });
  }

  // A sleeper may be gone as soon as its mutex is released.
  static void wake_all(Sleeper* sleeper) noexcept {
    while (sleeper != nullptr) {
      const std::lock_guard lock(sleeper->mutex_);
      sleeper->woken_ = true;
      sleeper->wakeup_.notify_one();
      sleeper = sleeper->next_;
    }
  }

 private:
  Sleeper* next_;
  std::mutex mutex_;
  std::condition_variable wakeup_;
  bool woken_ = false;
};

}  // namespace stressprim::detail::interning
