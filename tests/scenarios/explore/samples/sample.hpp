// Small concurrent programs, built as a twin. Their state is in statics, which every schedule finds as new.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace samples {

struct Sample {
  std::string_view name;
  std::vector<void (*)()> threads;
};

// A program as data, for the sample "recipe".
struct Recipe {
  enum Kind {
    none,
    load,
    store,
    add,
    exchange,
    compare_exchange,
    weak_exchange,
    fence,
    skip_if_zero,
    locked,
    try_locked,
    read_locked,
    spin_locked,
    await,
    wait,
    signal,
    post,
    take,
    // Loops that write to the first atomic, or take the mutex, until the second is not 0.
    beat,
    blink,
    borrow,
    poll
  };
  struct Step {
    Kind kind = none;
    int location = 0;
    int value = 0;
    std::memory_order order = std::memory_order_relaxed;
  };

  std::size_t threads = 0;
  std::array<std::array<Step, 4>, 3> steps{};
  bool gives_up = false;  // a loop is tried once, and if that fails the outcome is "void"
  int rounds = 1;         // or so often, if it is one that writes
};

struct Library {
  std::vector<Sample> samples;
  std::array<int, 4> seen{-1, -1, -1, -1};  // a schedule's outcome is the digits put here
  std::array<char, 128> log{};              // after these
  Recipe recipe;
  void (*finish)() = nullptr;  // once the threads have ended
};

inline Library library;

struct Add {
  Add(std::string_view name, std::initializer_list<void (*)()> threads) { library.samples.push_back({name, threads}); }
};

}  // namespace samples
