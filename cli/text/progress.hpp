// Progress on standard error: one redrawn line with the time left on a terminal, and a plain line for each task
// elsewhere.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace stressprim::cli {

class Progress {
 public:
  explicit Progress(std::size_t cases) : cases_(cases) {}
  ~Progress() { clear(); }

  // Starts a task that covers `cases` cases.
  void begin(const std::string& label, std::size_t cases);
  // How much of that task is done, from 0 to 1.
  void update(double fraction);
  // Takes the line away, before anything else is printed.
  void clear();

 private:
  std::size_t cases_;
  std::size_t done_ = 0;
  std::size_t in_hand_ = 0;
  std::string label_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace stressprim::cli
