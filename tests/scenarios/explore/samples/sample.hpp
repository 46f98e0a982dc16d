// Small concurrent programs, built as a twin. Their state is in statics, which every schedule finds as new.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace samples {

struct Sample {
  std::string_view name;
  std::vector<void (*)()> threads;
};

struct Library {
  std::vector<Sample> samples;
  std::array<int, 4> seen{-1, -1, -1, -1};  // a schedule's outcome is the digits put here
};

inline Library library;

struct Add {
  Add(std::string_view name, std::initializer_list<void (*)()> threads) { library.samples.push_back({name, threads}); }
};

}  // namespace samples
