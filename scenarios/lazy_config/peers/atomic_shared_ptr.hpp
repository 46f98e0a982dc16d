// The standard library's std::atomic<std::shared_ptr>.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include <stressprim/scenarios/lazy_config/peers/copy_on_write.hpp>

namespace stressprim::lazy_config {

class AtomicSharedPtrCell {
 public:
  explicit AtomicSharedPtrCell(Snapshot first) : current_(std::make_shared<const Snapshot>(std::move(first))) {}

  auto visit(const auto& visitor) { return visitor(*current_.load(std::memory_order_acquire)); }

  void publish(Snapshot next) {
    current_.store(std::make_shared<const Snapshot>(std::move(next)), std::memory_order_release);
  }

 private:
  std::atomic<std::shared_ptr<const Snapshot>> current_;
};

using AtomicSharedPtr = CopyOnWrite<AtomicSharedPtrCell>;

}  // namespace stressprim::lazy_config
