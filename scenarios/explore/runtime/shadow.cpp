#include <utility>

#include <stressprim/scenarios/explore/runtime/shadow.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t initial_slots = 512;

// Whether all that could race with `earlier` from now on would race with `later` too.
bool supersedes(const Access& later, const Access& earlier, const VectorClock& happened) {
  return earlier.time <= happened[earlier.actor] && (later.writes || !earlier.writes) &&
         (earlier.atomic || !later.atomic) && (earlier.ignored || !later.ignored);
}

}  // namespace

Shadow::Shadow() { reset(); }

void Shadow::reset() {
  table_.assign(initial_slots, 0);
  pages_.resize(1);
  accesses_.resize(1);
  spare_ = 0;
}

Shadow::Page& Shadow::add_page(std::uintptr_t number) {
  if (2 * pages_.size() > table_.size()) {
    table_.assign(4 * table_.size(), 0);
    for (std::uint32_t index = 1; index < pages_.size(); ++index) slot(pages_[index].number) = index;
  }
  slot(number) = static_cast<std::uint32_t>(pages_.size());
  return pages_.emplace_back(Page{number, {}});
}

bool Shadow::is_used_by_other(const void* start, std::size_t size, ActorId actor) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  bool is_used = false;
  for_each_cell(address - address % word_size, size + address % word_size, [&](const Cell& cell) {
    for (std::uint32_t index = cell.accesses; index != 0; index = accesses_[index].next)
      is_used |= accesses_[index].actor != actor;
  });
  return is_used;
}

void Shadow::record(Cell& cell, const Access& access, const VectorClock& happened) {
  for (std::uint32_t* link = &cell.accesses; *link != 0;) {
    Access& earlier = accesses_[*link];
    if (supersedes(access, earlier, happened)) earlier.bytes &= static_cast<std::uint8_t>(~access.bytes);
    if (earlier.bytes != 0) {
      link = &earlier.next;
      continue;
    }
    const std::uint32_t dropped = std::exchange(*link, earlier.next);
    earlier.next = std::exchange(spare_, dropped);
  }
  if (spare_ == 0) {
    spare_ = static_cast<std::uint32_t>(accesses_.size());
    accesses_.emplace_back();
  }
  const std::uint32_t index = std::exchange(spare_, accesses_[spare_].next);
  accesses_[index] = access;
  accesses_[index].next = std::exchange(cell.accesses, index);
}

}  // namespace stressprim::explore
