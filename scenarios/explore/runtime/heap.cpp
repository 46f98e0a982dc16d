#include <algorithm>
#include <cstring>
#include <utility>

#include <sys/mman.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/runtime/heap.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t red_zone = 32;
constexpr int freed_byte = 0xdd;
constexpr std::uintptr_t untagged_bits = (std::uintptr_t{1} << 48) - 1;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

std::byte* reserve_memory(std::uintptr_t preferred, std::size_t size) {
  void* memory = ::mmap(reinterpret_cast<void*>(preferred), size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw engine::HarnessError("the explorer could not reserve memory; raise ulimit -v");
  return static_cast<std::byte*>(memory);
}

Heap::Heap()
    : owners_(
          reinterpret_cast<std::uint32_t*>(reserve_memory(heap_owners_area, capacity / granule * sizeof *owners_))) {
  arena_ = reserve_memory(heap_area, capacity);
}

Heap::Block* Heap::allocate(std::size_t size, std::size_t alignment) {
  return place(top_, 0, has_lanes_ ? capacity / 2 : capacity, size, alignment);
}

Heap::Block* Heap::allocate_in_lane(std::size_t lane, std::size_t size, std::size_t alignment) {
  has_lanes_ = true;
  return top_ > capacity / 2 ? nullptr
                             : place(lane_tops_[lane], capacity / 2 + lane * lane_size(), lane_size(), size, alignment);
}

Heap::Block* Heap::place(std::size_t& top, std::size_t origin, std::size_t room, std::size_t size,
                         std::size_t alignment) {
  if (size > room || alignment > room) return nullptr;
  const auto base = reinterpret_cast<std::uintptr_t>(arena_);
  const std::size_t start = round_up(base + origin + top, std::max(alignment, granule)) - base;
  const std::size_t end = round_up(start + size, granule) + red_zone;
  if (end > origin + room) return nullptr;
  std::fill(owners_ + (origin + top) / granule, owners_ + end / granule, static_cast<std::uint32_t>(blocks_.size()));
  top = end - origin;
  std::memset(arena_ + start, fresh_byte, size);
  return &blocks_.emplace_back(Block{arena_ + start, size, true});
}

std::byte* Heap::set_aside(std::size_t size, std::size_t alignment) {
  const std::size_t start = round_up(top_, alignment);
  if (start + size > capacity) return nullptr;
  top_ = start + size;
  return arena_ + start;
}

Heap::Block& Heap::add_block(std::byte* start, std::size_t size, std::size_t footprint) {
  std::fill_n(owners_ + (start - arena_) / granule, footprint / granule, static_cast<std::uint32_t>(blocks_.size()));
  return blocks_.emplace_back(Block{start, size, true});
}

bool Heap::revive(Block& block, std::size_t size, std::size_t alignment) {
  if (block.size != size || reinterpret_cast<std::uintptr_t>(block.start) % alignment != 0) return false;
  block.live = true;
  return true;
}

void Heap::release(Block& block) {
  block.live = false;
  std::memset(block.start, freed_byte, block.size);
}

void Heap::save(Saved& saved) const {
  saved.blocks = blocks_;
  saved.bytes.assign(arena_, arena_ + top_);
  saved.owners.assign(owners_ + loaded_.bytes / granule, owners_ + top_ / granule);
}

void Heap::restore(const Saved& saved) {
  blocks_ = saved.blocks;
  top_ = saved.bytes.size();
  std::ranges::copy(saved.bytes, arena_);
  std::ranges::copy(saved.owners, owners_ + loaded_.bytes / granule);
  if (std::exchange(has_lanes_, false)) lane_tops_ = {};
}

void Heap::mark_from(Bytes range) {
  const auto start = reinterpret_cast<std::uintptr_t>(range.data());
  for (std::size_t offset = round_up(start, sizeof start) - start; offset + sizeof start <= range.size();
       offset += sizeof start) {
    std::uintptr_t word;
    std::memcpy(&word, range.data() + offset, sizeof word);
    const std::size_t target = (word & untagged_bits) - reinterpret_cast<std::uintptr_t>(arena_);
    if (!is_used(target) || unmarked_[owners_[target / granule]] == 0) continue;
    const std::uint32_t owner = owners_[target / granule];
    unmarked_[owner] = 0;
    unscanned_.emplace_back(blocks_[owner].start, blocks_[owner].size);
  }
}

std::vector<const Heap::Block*> Heap::unreachable(std::span<const Bytes> roots) {
  unmarked_.assign(blocks_.size(), 0);
  for (std::size_t index = loaded_.blocks; index < blocks_.size(); ++index) {
    unmarked_[index] = blocks_[index].live;
  }
  if (std::find(unmarked_.begin(), unmarked_.end(), 1) == unmarked_.end()) return {};

  unscanned_.assign(roots.begin(), roots.end());
  unscanned_.emplace_back(arena_, loaded_.bytes);
  while (!unscanned_.empty()) {
    const Bytes range = unscanned_.back();
    unscanned_.pop_back();
    mark_from(range);
  }
  std::vector<const Block*> lost;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    if (unmarked_[index] != 0) lost.push_back(&blocks_[index]);
  }
  return lost;
}

}  // namespace stressprim::explore
