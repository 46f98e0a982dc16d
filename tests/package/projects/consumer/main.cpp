#include <cstdio>

#include <stressprim/core/cache.hpp>
#include <stressprim/core/interner.hpp>
#include <stressprim/core/spsc_queue.hpp>
#include <stressprim/core/state_vector.hpp>

int main() {
  stressprim::SpscQueue<int> queue;
  queue.push(42);
  std::printf("%d\n", queue.pop().value_or(0));
}
