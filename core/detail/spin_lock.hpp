// For critical sections of a few dozen instructions, where a mutex's second atomic operation would show.
#pragma once

#include <atomic>
#include <thread>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

// Spins at first, then gives way: the thread that is awaited may need this CPU.
class Backoff {
 public:
  bool is_spinning() const noexcept { return spins_ < spin_limit; }

  void pause() noexcept {
    if (is_spinning()) {
      ++spins_;
      cpu_relax();
    } else {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr int spin_limit = checking_build ? 0 : 64;

  int spins_ = 0;
};

class SpinLock {
 public:
  // Acquire: pairs with the release in `unlock`.
  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }

  void lock() noexcept {
    for (Backoff backoff; !try_lock();) {
      while (held_.load(std::memory_order_relaxed)) backoff.pause();
    }
  }

  // Release: pairs with the acquire in `try_lock`.
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace stressprim::detail
