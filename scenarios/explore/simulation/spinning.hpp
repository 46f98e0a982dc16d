// Tells a core that waits from one that works. It spins if it soon reads again, at the same place in the code, the
// value that it read there last, and has changed nothing meanwhile.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace stressprim::explore {

class Spinning {
 public:
  enum class Look { works, waits, ends_wait };

  // For each access of the core.
  void step() {
    if (++steps_ - last_repeat_ > longest_round) delay_ = 0;
  }

  // For an atomic access that changes nothing.
  Look look(std::uint64_t place, const void* address, std::uint64_t value) {
    Read* same = std::ranges::find_if(reads_, [&](const Read& read) { return read.is_of(place, address, steps_); });
    const bool repeats = same != reads_.end() && same->value == value;
    *(same != reads_.end() ? same : &reads_[next_read_++ % reads_.size()]) = {place, address, value, steps_};
    if (repeats) {
      awaited_ = address;
      last_repeat_ = steps_;
      delay_ = std::clamp<unsigned>(2 * delay_, 1, longest_delay);
      return Look::waits;
    }
    if (address != awaited_) return Look::works;
    return std::exchange(delay_, 0) != 0 ? Look::ends_wait : Look::waits;
  }

  // The core has changed memory that others can see, or finished an operation.
  void progress() {
    awaited_ = nullptr;
    delay_ = 0;
    failures_ = 0;
    steps_ += longest_round;
  }

  // After an attempt at an operation that came to nothing. Returns the nanoseconds until the next, which stay a small
  // part of the wait so far, so that idle cores do not use up the simulation.
  unsigned fail() { return std::min(++failures_ / 16, longest_rest); }

  // In nanoseconds, before it looks again; 0 unless it spins. This grows to what a `pause` instruction takes.
  [[nodiscard]] unsigned delay() const { return delay_; }
  [[nodiscard]] const void* awaited() const { return awaited_; }

 private:
  static constexpr std::uint64_t longest_round = 32;  // in accesses
  static constexpr unsigned longest_delay = 32;
  static constexpr unsigned longest_rest = 4096;

  struct Read {
    [[nodiscard]] bool is_of(std::uint64_t wanted, const void* at, std::uint64_t now) const {
      return place == wanted && address == at && now - step <= longest_round;
    }

    std::uint64_t place = 0;
    const void* address = nullptr;
    std::uint64_t value = 0;
    std::uint64_t step = 0;
  };

  std::array<Read, 4> reads_;
  unsigned next_read_ = 0;
  unsigned delay_ = 0;
  unsigned failures_ = 0;
  const void* awaited_ = nullptr;
  std::uint64_t steps_ = 0;
  std::uint64_t last_repeat_ = 0;
};

}  // namespace stressprim::explore
