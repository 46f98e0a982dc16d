#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <stressprim/cli/text/progress.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/cli/text/terminal.hpp>

namespace stressprim::cli {

void Progress::begin(const std::string& label, std::size_t cases) {
  done_ += std::exchange(in_hand_, cases);
  label_ = printable(label);
  if (!is_terminal(stderr)) print_text(stderr, fmt::format("[{}/{}] {}\n", done_ + cases, cases_, label_));
  update(0);
}

void Progress::update(double fraction) {
  if (!is_terminal(stderr)) return;
  const double share =
      (static_cast<double>(done_) + fraction * static_cast<double>(in_hand_)) / static_cast<double>(cases_);
  std::string left;
  if (share > 0) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const auto seconds = std::lround(std::ceil(elapsed.count() * (1 - share) / share));
    left = fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
  }
  // Wrapping is off while the line is drawn, so that a narrow terminal cuts it short.
  print_text(stderr, fmt::format("\r\x1b[?7l[{:.0f}%{}] {}\x1b[K\x1b[?7h", share * 100, left, label_));
  drawn_ = true;
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) print_text(stderr, "\r\x1b[K");
}

}  // namespace stressprim::cli
