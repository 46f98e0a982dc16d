// A program that was linked with ThreadSanitizer asks for no version of the functions which that intercepts, and would
// get the oldest that glibc has. These are the ones that have several and no hook.
#include <cxxabi.h>

#include <stressprim/scenarios/explore/hooks/hook.hpp>

namespace stressprim::explore {

// None takes more than six words.
#define STRESSPRIM_CURRENT_VERSION(name)                                                     \
  extern "C" long current_##name(long a, long b, long c, long d, long e, long f) asm(#name); \
  long current_##name(long a, long b, long c, long d, long e, long f) {                      \
    return STRESSPRIM_REAL_SYMBOL(current_##name, #name)(a, b, c, d, e, f);                  \
  }
STRESSPRIM_CURRENT_VERSION(fmemopen)
STRESSPRIM_CURRENT_VERSION(glob)
STRESSPRIM_CURRENT_VERSION(glob64)
STRESSPRIM_CURRENT_VERSION(posix_spawn)
STRESSPRIM_CURRENT_VERSION(posix_spawnp)
STRESSPRIM_CURRENT_VERSION(pthread_attr_getaffinity_np)
STRESSPRIM_CURRENT_VERSION(pthread_cond_init)
STRESSPRIM_CURRENT_VERSION(realpath)
STRESSPRIM_CURRENT_VERSION(regexec)

// glibc has this only in a static library, which the linker passed over for the sanitizer's.
extern "C" int register_at_exit(void (*handler)()) asm("atexit");
int register_at_exit(void (*handler)()) {
  return abi::__cxa_atexit([](void* call) { reinterpret_cast<void (*)()>(call)(); }, reinterpret_cast<void*>(handler),
                           nullptr);
}

}  // namespace stressprim::explore
