#include <atomic>

long count_in_library() {
  static std::atomic<long> count = 0;
  return ++count;
}
