// What the timed scenarios share: their value, and the ids that they visit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::state_vector::detail {

inline constexpr const char* primitive_name = "state-vector";

struct Value {
  std::uint64_t id = 0;
  std::array<std::uint64_t, 5> padding{};
};
static_assert(sizeof(Value) == 48);

// A creator that always succeeds.
inline auto creator_of(std::size_t id) {
  return [id] { return std::optional<Value>(Value{id}); };
}

[[gnu::always_inline]] inline void require_value(const auto& found, std::size_t id) {
  engine::require(static_cast<bool>(found), "an id that must have a value had none");
  engine::require((*found).id == id, "an id gave another id's value");
}

template <class Vector>
void create_all(Vector& vector, std::size_t ids) {
  auto snapshot = vector.snapshot();
  for (std::size_t id = 0; id < ids; ++id) require_value(vector.get_or_create(snapshot, id, creator_of(id)), id);
}

template <class Vector>
void require_all(Vector& vector, std::size_t ids) {
  auto snapshot = vector.snapshot();
  for (std::size_t id = 0; id < ids; ++id) require_value(vector.get(snapshot, id), id);
}

inline engine::Parameter ids_parameter(std::int64_t initial) {
  return {.name = "ids", .description = "How many ids there are", .initial = initial, .min = 1, .max = 1e7};
}

inline std::vector<std::uint32_t> ascending_ids(std::size_t count) {
  std::vector<std::uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0U);
  return ids;
}

// The uniformly drawn ids that executions read. Workers go round one table, each from its own place.
class Executions {
 public:
  static constexpr std::size_t reads = 16;
  using Ids = std::array<std::uint32_t, reads>;

  Executions(std::size_t ids, std::uint64_t seed) : table_(std::bit_ceil(std::max(fewest, ids / 4))) {
    engine::Random random(seed);
    for (Ids& execution : table_) {
      for (std::uint32_t& id : execution) id = static_cast<std::uint32_t>(random.below(ids));
    }
  }

  // A function from a worker's count of executions to the ids of the next.
  [[nodiscard]] auto for_worker(std::size_t worker) const {
    return [table = table_.data(), mask = table_.size() - 1,
            start = engine::mix(worker)](std::uint64_t i) -> const Ids& { return table[(start + i) & mask]; };
  }

 private:
  static constexpr std::size_t fewest = 1024;
  std::vector<Ids> table_;
};

}  // namespace stressprim::state_vector::detail
