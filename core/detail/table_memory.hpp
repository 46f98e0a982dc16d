// The memory of a hash table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace stressprim::detail {

// It is not initialised, and starts on a cache line.
class TableMemory {
 public:
  static constexpr std::size_t alignment = 64;

  explicit TableMemory(std::size_t bytes)
      : block_(std::make_unique_for_overwrite<std::byte[]>(bytes + alignment - 1)) {}

  [[nodiscard]] std::byte* start() const noexcept {
    return block_.get() + -reinterpret_cast<std::uintptr_t>(block_.get()) % alignment;
  }

 private:
  std::unique_ptr<std::byte[]> block_;
};

}  // namespace stressprim::detail
