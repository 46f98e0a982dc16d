// A correct queue whose drained batch clears itself before it takes over another, even if that other is itself.
#pragma once

#include <optional>
#include <utility>

#include <stressprim/core/spsc_queue.hpp>

namespace stressprim::spsc_queue::faults {

template <class T>
class SelfMoveEmpties {
  static constexpr std::size_t block_bytes = 128;

 public:
  static constexpr bool survives_self_move = true;

  struct Batch {
    Batch& operator=(Batch&& other) noexcept {
      items.clear();
      items = std::move(other.items);
      return *this;
    }
    auto begin() { return items.begin(); }
    auto end() { return items.end(); }

    BlockQueue<T, block_bytes> items;
  };

  void push(T&& item) { queue_.push(std::move(item)); }
  std::optional<T> pop() { return queue_.pop(); }
  Batch pop_all() { return {queue_.pop_all()}; }

 private:
  SpscQueue<T, block_bytes> queue_;
};

}  // namespace stressprim::spsc_queue::faults
