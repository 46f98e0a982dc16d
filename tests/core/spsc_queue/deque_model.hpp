#pragma once

#include <cstdint>
#include <deque>

#include <rapidcheck.h>

#include "core/spsc_queue/items.hpp"

namespace stressprim::test {

// What a queue should hold, for property tests.
class DequeModel {
 public:
  void push_to(auto& queue) {
    queue.push(Counted(next_));
    items_.push_back(next_++);
  }

  void pop_from(auto& queue) {
    const auto item = queue.pop();
    RC_ASSERT(item.has_value() == !items_.empty());
    if (!item) return;
    RC_ASSERT(item->value() == items_.front());
    items_.pop_front();
  }

  void clear() { items_.clear(); }
  [[nodiscard]] Values values() const { return {items_.begin(), items_.end()}; }

 private:
  std::deque<std::int64_t> items_;
  std::int64_t next_ = 0;
};

}  // namespace stressprim::test
