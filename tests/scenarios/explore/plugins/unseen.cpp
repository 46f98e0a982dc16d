// Twins that do something which the explorer cannot see, one for each macro.
#include <semaphore.h>

#include <stressprim/scenarios/engine/plugin.hpp>

#include "uninstrumented.hpp"

extern "C" [[gnu::visibility("default")]] int unseen([[maybe_unused]] sem_t* semaphore) {
#if defined(SEMAPHORE)
  return ::sem_wait(semaphore);
#else
  return Uninstrumented<std::exception>::function();
#endif
}

STRESSPRIM_PLUGIN(registry) { registry.add(stressprim::engine::Primitive{.name = "unseen"}); }
