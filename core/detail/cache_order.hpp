// What the orders of eviction share. In all of them a hit only stamps its entry; the queue sees the stamp when the
// entry comes up for eviction, and requeues it. A stale stamp only changes which entry is evicted, so all accesses to
// stamps are relaxed.
//
// An order has a `Hook` in each entry, `touch` for a hit, and a `Queue` for each of its `shards`, used under a lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

namespace stressprim::detail {

using CacheClock = std::atomic<std::uint64_t>;
// The `oldest` of an empty queue.
inline constexpr std::uint64_t no_stamp = std::numeric_limits<std::uint64_t>::max();

}  // namespace stressprim::detail
