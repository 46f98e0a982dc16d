// Shrinking fails again and again, and code that prints its failures would bury the first of them.
#pragma once

#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

namespace stressprim::check {

// While one lives, the process's standard output goes nowhere.
class MutedOutput {
 public:
  MutedOutput() { replace_output(::open("/dev/null", O_WRONLY | O_CLOEXEC)); }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;
  ~MutedOutput() { replace_output(saved_); }

 private:
  // A thread that is stuck may hold the stream's lock.
  static void replace_output(int descriptor) {
    if (::ftrylockfile(stdout) == 0) {
      std::fflush(stdout);
      ::funlockfile(stdout);
    }
    ::dup2(descriptor, STDOUT_FILENO);
    ::close(descriptor);
  }

  int saved_ = ::dup(STDOUT_FILENO);
};

}  // namespace stressprim::check
