// The calls of generated programs, as the model and the subject both read them.
#pragma once

#include <cstdint>

#include <stressprim/scenarios/cache/detail/adapter.hpp>

namespace stressprim::cache::detail {

// A `get_or_create` whose creator runs is two steps: up to the creator's start, and from there as `op_finish`. Its
// `value` is what that creator makes; that of a resize is the capacity. `op_fill` creates a key above `key_limit`, and
// the subject checks that itself.
enum Op {
  op_get_or_create,
  op_finish,
  op_get,
  op_size,
  op_capacity,
  op_set_capacity,
  op_set_capacity_lazily,
  op_fill,
  op_invalidate
};

// Bits of `Call::mode`.
enum Mode {
  creator_fails = 1 << 0,
  creator_throws = 1 << 1,
  creator_pauses = 1 << 2,
  creator_outlasts = 1 << 3,  // returns only when the other threads have ended
  creator_nests = 1 << 4,     // asks for the key `Call::other`, with the next value
  from_own_creator = 1 << 5,  // made by a creator of the same key
  reader_pauses = 1 << 6,
  alone = 1 << 7,  // no other call overlaps it
  among_invalidations = 1 << 8,
};

inline bool has_mode(const check::Call& call, int modes) { return (call.mode & modes) != 0; }

enum Status { done, absent, creating, returned_error, threw };

// Programs use the keys below this.
inline constexpr std::int64_t key_limit = 7;

inline std::size_t initial_capacity(const check::Config& config) {
  return static_cast<std::size_t>(config.settings[0]);
}

inline bool has_invalidations(const check::Config& config) { return config.settings[1] != 0; }

}  // namespace stressprim::cache::detail
