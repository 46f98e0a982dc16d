// Twins that do something which the explorer cannot see, one for each macro.
#include <semaphore.h>

#include <stressprim/scenarios/engine/plugin.hpp>

int uninstrumented_function();

extern "C" [[gnu::visibility("default")]] int unseen([[maybe_unused]] sem_t* semaphore) {
#if defined(SEMAPHORE)
  return ::sem_wait(semaphore);
#elif defined(ASSEMBLY)
  asm volatile("mfence");
  return 0;
#else
  return uninstrumented_function();
#endif
}

STRESSPRIM_PLUGIN(registry) { static_cast<void>(registry); }
