// Places blocks as glibc's malloc would with an arena for each core, since neighbours decide false sharing: 16-byte
// steps with a header of 8, and up to seven small blocks of each size kept by the core that frees them. Unlike glibc it
// never joins free blocks, and takes no lock.
#pragma once

#include <unordered_map>

#include <stressprim/scenarios/explore/runtime/heap.hpp>

namespace stressprim::explore {

class CoreHeaps {
 public:
  explicit CoreHeaps(Heap& heap) : heap_(heap), homes_(Heap::capacity / chunk_size, no_home) {}

  // Null if the heap is full.
  Heap::Block* allocate(ActorId core, std::size_t size, std::size_t alignment);
  void deallocate(ActorId core, Heap::Block& block);

 private:
  static constexpr std::size_t chunk_size = 64 << 10;
  static constexpr ActorId no_home = max_actors;

  struct FreeBlocks {
    std::vector<std::byte*> cached;  // of any core's arena
    std::vector<std::byte*> own;
  };

  struct Arena {
    std::byte* top = nullptr;
    std::byte* end = nullptr;
    std::unordered_map<std::size_t, FreeBlocks> free;  // by footprint
  };

  std::byte* take_fresh(ActorId core, std::size_t footprint, std::size_t alignment);
  ActorId& home_of(const std::byte* address) {
    return homes_[static_cast<std::size_t>(address - heap_.used().data()) / chunk_size];
  }

  Heap& heap_;
  std::array<Arena, max_actors> arenas_;
  std::vector<ActorId> homes_;  // of each chunk
};

}  // namespace stressprim::explore
