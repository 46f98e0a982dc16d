#include <deque>
#include <mutex>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <stressprim/scenarios/engine/tbb_threads.hpp>
#include <stressprim/scenarios/engine/workers.hpp>

namespace stressprim::engine {

void enqueue_on_tbb_workers(std::size_t count, void (*entry)(void*), void* argument) {
  // TBB fixes its hard limit at first use, so that use asks for the most. Threads are still made only on demand.
  static const auto* const limit =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, max_workers + 1);
  static_cast<void>(limit);

  // Arenas are never destroyed: a worker would free one while the next is being made, under a lock that
  // ThreadSanitizer cannot see. An idle one costs only its memory.
  static auto* const arenas = new std::deque<tbb::task_arena>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  tbb::task_arena& arena = arenas->emplace_back(static_cast<int>(count), 0);
  for (std::size_t i = 0; i < count; ++i) arena.enqueue([=] { entry(argument); });
}

}  // namespace stressprim::engine
