// The storage of a `StateVector`. Slots lie in pages, which never move and hold the truth. Reads go first to an index:
// a flat array in which an entry is either the id's value or null, and null sends the reader to the slot.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/pointer_array.hpp>
#include <stressprim/core/detail/spin.hpp>
#include <stressprim/core/detail/state_slot.hpp>

namespace stressprim::detail {

// Any thread may call anything but `for_each_id`. If an allocation fails, no slot has changed.
template <class T>
class StateTable {
 public:
  using Slot = StateSlot<T>;
  using Box = StateBox<T>;
  using Index = typename PointerArray<Box>::View;

  Index index() const noexcept { return index_.view(); }

  // Null if the slot's page is not there.
  Slot* find_slot(std::size_t id) const noexcept {
    Page* page = directory_.view().find(id / page_slots);
    return page != nullptr ? &(*page)[id % page_slots] : nullptr;
  }

  Slot& find_or_add_slot(std::size_t id) {
    Slot* slot = find_slot(id);
    return slot != nullptr ? *slot : add_page(id / page_slots)[id % page_slots];
  }

  // The value at `id`, or null, whatever the index says.
  [[gnu::noinline]] Box* find(std::size_t id) const noexcept {
    const Slot* slot = find_slot(id);
    return slot != nullptr ? slot->find() : nullptr;
  }

  // Ends `claim`, which is on the slot of `id`.
  void publish(std::size_t id, SlotClaim& claim, Box* box) noexcept {
    claim.publish(box, [&] { index_.set(id, box); });
  }

  // Takes the value out of `slot`, if there is one, without destroying it.
  Box* unlink(std::size_t id, Slot& slot) noexcept {
    const auto lock = lock_spinning(mutex_);
    return slot.unlink([&] { index_.clear(id); });
  }

  void reserve(std::size_t count) {
    for (std::size_t id = 0; id < count; id += page_slots) find_or_add_slot(id);
  }

  // Calls `visit(id, slot)`, which may add pages, for every slot. No other thread may be adding any.
  template <class Visit>
  void for_each_id(Visit&& visit) {
    for (std::size_t number = 0; number < directory_.size(); ++number) {
      Page* page = directory_.view().find(number);
      for (std::size_t i = 0; page != nullptr && i < page_slots; ++i) visit(number * page_slots + i, (*page)[i]);
    }
  }

  // Keeps the slots' memory, even after the table has gone.
  std::shared_ptr<const void> keep_alive() const noexcept { return pages_; }

 private:
  static constexpr std::size_t page_slots = checking_build ? 2 : 128;
  // The index has about this many entries for each slot at most, so that one stray id cannot make it huge.
  static constexpr std::size_t sparsest_index = checking_build ? 2 : 32;

  using Page = std::array<Slot, page_slots>;
  using Pages = std::vector<std::unique_ptr<Page>>;

  [[gnu::noinline]] Page& add_page(std::size_t number) {
    auto page = std::make_unique_for_overwrite<Page>();
    const auto lock = lock_spinning(mutex_);
    if (Page* rival = directory_.view().find(number)) return *rival;
    if (number >= directory_.size()) directory_.grow(std::bit_ceil(number + 1));
    const std::size_t indexed_pages = std::min(directory_.size(), std::bit_ceil(pages_->size() + 1) * sparsest_index);
    if (indexed_pages * page_slots > index_.size()) grow_index(indexed_pages * page_slots);
    Page& added = *pages_->emplace_back(std::move(page));
    directory_.set(number, &added);
    return added;
  }

  void grow_index(std::size_t size) {
    index_.grow(size);
    // Adds what the old generation was too small for, or got too late. A creator whose value this misses sees the new
    // generation, since both sides' stores and loads are sequentially consistent.
    const Index copied = index_.view();
    for_each_id([&](std::size_t id, const Slot& slot) {
      if (copied.find(id) != nullptr) return;
      if (Box* box = slot.find(std::memory_order_seq_cst)) index_.set(id, box);
    });
  }

  PointerArray<Box> index_;
  PointerArray<Page> directory_;
  alignas(cache_line) std::mutex mutex_;  // for growth and for `unlink`
  const std::shared_ptr<Pages> pages_ = std::make_shared<Pages>();
};

}  // namespace stressprim::detail
