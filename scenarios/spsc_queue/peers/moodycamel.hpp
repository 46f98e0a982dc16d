#pragma once

#include <cstddef>
#include <new>
#include <optional>
#include <type_traits>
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
    // try_dequeue assigns to an object that exists already.
    std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<T>> item;
    if (!queue_.try_dequeue(item)) return std::nullopt;
    return item;
  }

 private:
  moodycamel::ReaderWriterQueue<T> queue_{Reserved};
};

}  // namespace stressprim::spsc_queue
