// The only use of TBB. Its source is built without ThreadSanitizer, as the library itself is.
#pragma once

#include <cstddef>

namespace stressprim::engine {

// Calls `entry(argument)` on each of `count` TBB workers and returns at once. ThreadSanitizer sees no order between
// this call and those, so the caller must provide its own.
void enqueue_on_tbb_workers(std::size_t count, void (*entry)(void*), void* argument);

}  // namespace stressprim::engine
