#pragma once

#include <mutex>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

// Polls `done()` for about as long as it takes to sleep and be woken, and says whether it came true. A checking build
// asks once, so that short programs reach the code that sleeps.
template <class Done>
bool spin_briefly(Done&& done) {
  constexpr int pauses = checking_build ? 0 : 512;
  for (int pause = 0; pause < pauses; ++pause) {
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

}  // namespace stressprim::detail
