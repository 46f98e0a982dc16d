// `hit` and `collide`: lookups of objects that all exist, with a good hash and with a poor one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/scenarios/interner/detail/objects.hpp>

namespace stressprim::interner::detail {

inline constexpr std::int64_t resident_keys = 10'000;

inline engine::Scenario describe_hit() {
  return {.primitive = primitive_name,
          .name = "hit",
          .description = "Uniform lookups of existing objects of four types",
          .kinds = {"hit"},
          .params = {keys_parameter("Objects, over all types", resident_keys)}};
}

inline engine::Scenario describe_collide() {
  using Count = std::int64_t;
  return {.primitive = primitive_name,
          .name = "collide",
          .description = "The same lookups with a poor hash, so that equality must tell keys apart",
          .kinds = {"hit"},
          .params = {keys_parameter("Objects, over all types", resident_keys),
                     {.name = "sharing",
                      .description = "Keys of one type that have the same hash",
                      .initial = Count{16},
                      .choices = {Count{1}, Count{4}, Count{16}, Count{64}, Count{256}}}}};
}

// A full interner, and an endless sequence of lookups in it.
template <class A, Hashing How>
class Resident {
 public:
  Resident(std::size_t keys, std::uint64_t seed, int group_bits = 0)
      : ids_(std::bit_ceil(std::max(shortest_sequence, 2 * keys))), group_bits_(group_bits) {
    const std::size_t keys_per_type = keys / type_count;
    prepare_objects<How>(interner_, keys_per_type);
    for (std::size_t turn = 0; turn < keys_per_type * type_count; ++turn) get(turn, turn / type_count);
    engine::Random random(seed);
    for (std::uint32_t& id : ids_) id = static_cast<std::uint32_t>(random.below(keys_per_type));
  }

  [[nodiscard]] std::size_t period() const { return ids_.size(); }

  // A function that makes lookup number `turn`.
  auto lookups() {
    return [this, ids = ids_.data(), mask = period() - 1](std::uint64_t turn)
               __attribute__((always_inline)) { get(turn, ids[turn & mask]); };
  }

 private:
  // Too long for a branch predictor to learn.
  static constexpr std::size_t shortest_sequence = 1 << 16;

  [[gnu::always_inline]] void get(std::uint64_t turn, std::uint64_t id) {
    get_in_turn<How>(interner_, turn, parameters_of(id, How == Hashing::poor ? group_bits_ : 0));
  }

  alignas(stressprim::detail::cache_line) A interner_;
  alignas(stressprim::detail::cache_line) std::vector<std::uint32_t> ids_;
  int group_bits_;
};

template <class A, Hashing How>
class Hit {
 public:
  explicit Hit(const engine::Setup& setup)
      : resident_(setup.params.size("keys"), setup.seed, group_bits(setup.params)) {}

  template <class Probe>
  void work(Probe& probe) {
    const std::uint64_t start = resident_.period() / probe.workers() * probe.worker();
    const std::uint64_t constructed_before = constructions;
    const auto look_up = resident_.lookups();
    probe.loop([&](std::uint64_t turn) __attribute__((always_inline)) {
      look_up(start + turn);
      return engine::Kind{0};
    });
    engine::require(constructions == constructed_before, "a lookup of an existing object constructed one");
  }

 private:
  static int group_bits(const engine::Params& params) {
    const std::size_t sharing = How == Hashing::poor ? params.size("sharing") : 1;
    if constexpr (LimitsCollisions<A>) {
      if (sharing > A::max_equal_hashes) {
        throw engine::Unsupported("it holds at most " + std::to_string(A::max_equal_hashes) + " keys with one hash");
      }
    }
    return std::countr_zero(sharing);
  }

  Resident<A, How> resident_;
};

}  // namespace stressprim::interner::detail
