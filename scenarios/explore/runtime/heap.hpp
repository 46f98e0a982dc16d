// The heap of the code under test. It lies at a fixed address and starts each schedule as loading left it, so equal
// schedules see equal pointers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <stressprim/scenarios/explore/runtime/trace.hpp>

namespace stressprim::explore {

using Bytes = std::span<std::byte>;

inline bool lies_in(const void* address, std::span<const Bytes> ranges) {
  const auto* byte = static_cast<const std::byte*>(address);
  return std::ranges::any_of(ranges,
                             [&](Bytes range) { return byte >= range.data() && byte < range.data() + range.size(); });
}

class Heap {
 public:
  // A whole program or a real workload gets this much, before the heap is made.
  static constexpr std::size_t large_capacity = std::size_t{8} << 30;
  static inline std::size_t capacity = std::size_t{256} << 20;
  static inline int fresh_byte = 0xa5;

  struct Block {
    [[nodiscard]] bool holds(const std::byte* address, std::size_t length) const {
      return address >= start && address + length <= start + size;
    }

    std::byte* start = nullptr;
    std::size_t size = 0;
    bool live = false;
    Site allocated;
    Site freed;
  };

  Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // For good: `free` must know our blocks on any thread, at any time.
  static bool contains(const void* address) {
    return arena_ != nullptr &&
           reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(arena_) < capacity;
  }

  // Null if the heap is full.
  Block* allocate(std::size_t size, std::size_t alignment);
  // In an exhaustive search, an actor's addresses must not depend on how far the others have got. So each has a lane in
  // the upper half.
  Block* allocate_in_lane(std::size_t lane, std::size_t size, std::size_t alignment);
  static std::size_t lane_size() { return capacity / 2 / lanes; }
  // For another allocator: room that is aligned within the heap, or null, and then each block in it.
  std::byte* set_aside(std::size_t size, std::size_t alignment);
  Block& add_block(std::byte* start, std::size_t size, std::size_t footprint);
  // Brings `block` back to life if it has this size and alignment.
  static bool revive(Block& block, std::size_t size, std::size_t alignment);
  static void release(Block& block);

  // The block at or nearest to an address of this heap. References last until the next allocation.
  Block& block_at(const void* address) {
    const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - arena_);
    return is_used(offset) ? blocks_[owners_[offset / granule]] : blocks_.back();
  }

  [[nodiscard]] Bytes used() const { return {arena_, top_}; }

  // Without the lanes.
  struct Saved {
    std::vector<Block> blocks;
    std::vector<std::byte> bytes;
    std::vector<std::uint32_t> owners;
  };
  void save(Saved& saved) const;
  void restore(const Saved& saved);

  // Live blocks from after `mark_loaded` to which no chain of pointers leads from `roots` or from older blocks.
  void mark_loaded() { loaded_ = {blocks_.size(), top_}; }
  std::vector<const Block*> unreachable(std::span<const Bytes> roots);

 private:
  static constexpr std::size_t granule = 16;

  static constexpr std::size_t lanes = 64;

  [[nodiscard]] bool is_used(std::size_t offset) const {
    return offset < top_ || (offset >= capacity / 2 && offset < capacity &&
                             offset % lane_size() < lane_tops_[(offset - capacity / 2) / lane_size()]);
  }
  Block* place(std::size_t& top, std::size_t origin, std::size_t room, std::size_t size, std::size_t alignment);
  void mark_from(Bytes range);

  static inline std::byte* arena_ = nullptr;
  std::uint32_t* owners_;  // the block of each granule
  std::size_t top_ = 0;
  std::vector<Block> blocks_{1};
  std::array<std::size_t, lanes> lane_tops_{};
  bool has_lanes_ = false;
  struct {
    std::size_t blocks = 0;
    std::size_t bytes = 0;
  } loaded_;
  std::vector<std::uint8_t> unmarked_;
  std::vector<Bytes> unscanned_;
};

// The runtime's own areas lie at fixed addresses from `zone_start` to `zone_end`.
enum Area : std::uintptr_t {
  zone_start = 0x20'0000'0000,
  heap_area = zone_start,
  heap_owners_area = 0x24'0000'0000,
  snapshot_area = 0x26'0000'0000,
  coverage_area = 0x26'8000'0000,
  signal_stack_area = 0x27'0000'0000,
  stacks_area = 0x30'0000'0000,
  parked_threads_area = 0x32'0000'0000,
  zone_end = 0x40'0000'0000,
};

// Zeroed memory that costs nothing until it is touched, at `preferred` if that is free.
std::byte* reserve_memory(std::uintptr_t preferred, std::size_t size);

}  // namespace stressprim::explore
