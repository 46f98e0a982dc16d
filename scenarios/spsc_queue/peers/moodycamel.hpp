#pragma once

#include <cstddef>
#include <new>
#include <optional>
#include <utility>

#include <readerwriterqueue/readerwriterqueue.h>

namespace stressprim::spsc_queue {

// Its documentation advises reserving room at the start. This is one block's worth of the built-in queues; from there
// it grows, and it never gives memory back.
template <class T, std::size_t Reserved = 64 * 1024 / sizeof(T)>
class Moodycamel {
 public:
  void push(T&& item) {
    if (!queue_.enqueue(std::move(item))) throw std::bad_alloc();
  }

  std::optional<T> pop() {
    std::optional<T> item;
    queue_.try_dequeue(item);
    return item;
  }

 private:
  moodycamel::ReaderWriterQueue<T> queue_{Reserved};
};

}  // namespace stressprim::spsc_queue
