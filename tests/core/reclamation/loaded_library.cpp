// For `dlopen`, as a Python extension is. Its thread-locals are far larger than the loader's static reserve.
#include <array>

#include <stressprim/core/cache.hpp>

extern "C" [[gnu::visibility("default")]] int cached_square(int number) {
  static thread_local std::array<volatile int, 16384> scratch;
  static stressprim::Cache<int, int> squares;
  scratch.back() = number;
  return **squares.get_or_create(number, [] { return scratch.back() * scratch.back(); });
}
