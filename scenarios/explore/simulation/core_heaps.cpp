#include <algorithm>
#include <memory>

#include <stressprim/scenarios/explore/simulation/core_heaps.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t first_offset = 16;

std::size_t footprint_of(std::size_t size) { return std::max<std::size_t>((size + 8 + 15) / 16 * 16, 32); }

}  // namespace

std::byte* CoreHeaps::take_fresh(ActorId core, std::size_t footprint, std::size_t alignment) {
  Arena& arena = arenas_[core];
  void* start = arena.top;
  auto room = static_cast<std::size_t>(arena.end - arena.top);
  if (std::align(alignment, footprint, start, room) == nullptr) {
    room = (first_offset + alignment + footprint + chunk_size - 1) / chunk_size * chunk_size;
    std::byte* chunks = heap_.set_aside(room, chunk_size);
    if (chunks == nullptr) return nullptr;
    std::fill_n(&home_of(chunks), room / chunk_size, core);
    arena.end = chunks + room;
    start = chunks + first_offset;
    std::align(alignment, footprint, start, room);
  }
  arena.top = static_cast<std::byte*>(start) + footprint;
  return static_cast<std::byte*>(start);
}

Heap::Block* CoreHeaps::allocate(ActorId core, std::size_t size, std::size_t alignment) {
  if (size > Heap::capacity || alignment > Heap::capacity) return nullptr;
  const std::size_t footprint = footprint_of(size);
  FreeBlocks& free = arenas_[core].free[footprint];
  for (std::vector<std::byte*>* blocks : {&free.cached, &free.own}) {
    if (blocks->empty() || reinterpret_cast<std::uintptr_t>(blocks->back()) % alignment != 0) continue;
    Heap::Block& block = heap_.block_at(blocks->back());
    blocks->pop_back();
    return &(block = {block.start, size, true});
  }
  std::byte* start = take_fresh(core, footprint, std::max<std::size_t>(alignment, 16));
  return start != nullptr ? &heap_.add_block(start, size, footprint) : nullptr;
}

void CoreHeaps::deallocate(ActorId core, Heap::Block& block) {
  constexpr std::size_t largest_cached = 1040;
  constexpr std::size_t most_cached = 7;
  block.live = false;
  const ActorId home = home_of(block.start);
  if (home == no_home) return;  // from when the code was loaded
  const std::size_t footprint = footprint_of(block.size);
  std::vector<std::byte*>& cached = arenas_[core].free[footprint].cached;
  const bool is_kept = footprint <= largest_cached && cached.size() < most_cached;
  (is_kept ? cached : arenas_[home].free[footprint].own).push_back(block.start);
}

}  // namespace stressprim::explore
