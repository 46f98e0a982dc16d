// The part of a pass in which all its workers had their CPUs.
//
// Time that is spoiled for one worker is dropped for all, since the others then wait for it or run without contention.
// A stall of the implementation's own is long, so disturbances hit it more often than other pieces. Dropping it would
// flatter the implementation: it is kept whole, less only what the stalled worker itself lost.
#pragma once

#include <span>

#include <stressprim/scenarios/engine/piece_log.hpp>

namespace stressprim::engine {

struct CleanPart {
  double operations = 0;
  double seconds = 0;       // that were measured, so without the pauses between rounds
  Nanoseconds kept = 0;     // with those pauses
  Nanoseconds dropped = 0;  // likewise
  bool has_stalls = false;
  Nanoseconds lost_in_stalls = 0;
  double worst_hit_stall = 0;  // the largest share of a stall that workers lost meanwhile
  Loss loss;                   // of all workers
};

// `workers` has the pieces of each.
CleanPart find_clean_part(const std::vector<std::span<const Piece>>& workers, Span window);

}  // namespace stressprim::engine
