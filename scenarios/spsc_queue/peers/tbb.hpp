#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <oneapi/tbb/concurrent_queue.h>

namespace stressprim::spsc_queue {

template <class T>
class TbbQueue {
 public:
  void push(T&& item) { queue_.push(std::move(item)); }

  std::optional<T> pop() {
    Stored item;
    if (!queue_.try_pop(item)) return std::nullopt;
    return item;
  }

 private:
  // try_pop assigns to an object that exists already.
  using Stored = std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<T>>;
  tbb::concurrent_queue<Stored> queue_;
};

}  // namespace stressprim::spsc_queue
