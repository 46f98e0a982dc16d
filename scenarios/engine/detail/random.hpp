// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace stressprim::engine {

// A bijection that spreads every bit over the word (the finaliser of Steele, Lea and Flood's SplitMix).
constexpr std::uint64_t mix(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

class Random {
 public:
  // Streams of one seed are independent: one for each worker, say.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }  // in [0, 1)
  bool chance(double probability) { return unit() < probability; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

// `count` ranks below `ranks`, where rank r has the weight 1 / (r + 1)^skew. A skew of 0 is uniform.
inline std::vector<std::uint32_t> zipf_sequence(Random& random, std::size_t count, std::size_t ranks, double skew) {
  std::vector<double> cumulative(ranks);
  double total = 0;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    cumulative[rank] = total += std::pow(static_cast<double>(rank + 1), -skew);
  }
  // Where the search starts for each equal part of the weight (Chen and Asau's guide table). A power of two of them
  // divides it without rounding.
  std::vector<std::uint32_t> starts(std::bit_ceil(ranks));
  const auto parts = static_cast<double>(starts.size());
  const auto search = [&](std::uint32_t rank, double share) {
    while (rank + 1 < ranks && cumulative[rank] <= share * total) ++rank;
    return rank;
  };
  for (std::size_t part = 1; part < starts.size(); ++part) {
    starts[part] = search(starts[part - 1], static_cast<double>(part) / parts);
  }
  std::vector<std::uint32_t> sequence(count);
  for (auto& drawn : sequence) {
    const double share = random.unit();
    drawn = search(starts[static_cast<std::size_t>(share * parts)], share);
  }
  return sequence;
}

}  // namespace stressprim::engine
