// The calls of generated programs, as the model and the subject both read them.
//
// A call's `key` is an id, and its `value` what its creator makes. A result's `other` is the calling thread, which
// names the snapshot.
#pragma once

#include <cstdint>

#include <stressprim/scenarios/state_vector/detail/adapter.hpp>

namespace stressprim::state_vector::detail {

enum Op {
  op_snapshot,         // ends the thread's snapshot and takes another
  op_get_or_create,    // up to the start of its creator, if that runs
  op_finish_creation,  // the rest of such a call
  op_get,
  op_erase,
  op_index,
  op_reserve,            // `key` ids
  op_create_largest_id,  // `key` only says in which id's history it is shown
};

// What a creator does. One that nests creates the call's `other` at the next id.
enum Mode { succeeds, fails, throws, slow, nests, asks_for_itself, outlasts_others };

enum Status { ok, absent, creator_started };

// A program's ids are 0, stride, 2 * stride and so on. Unless `reserved_ids` is 0, the vector is built with room for so
// many.
enum Setting { id_count, id_stride, reserved_ids };

// Values are from 1 to this at each id, so that a set of them fits in a word.
inline constexpr std::int64_t largest_value = 63;

}  // namespace stressprim::state_vector::detail
