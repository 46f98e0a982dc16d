// A growing array whose slots never move: pages of a fixed size, found through a directory that doubles.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

template <class Slot>
class StateTable {
  static constexpr std::size_t page_slots = checking_build ? 2 : 128;
  static constexpr std::size_t first_directory_size = checking_build ? 1 : 16;

  using Page = std::array<Slot, page_slots>;
  using Entry = std::atomic<Page*>;

 public:
  // One directory. It stays valid as long as the table, but gains no pages once a larger one has replaced it.
  class View {
   public:
    View() = default;

    // Null if the slot's page is not there.
    [[gnu::always_inline]] Slot* find(std::size_t index) const noexcept {
      if (index / page_slots >= size_) [[unlikely]] {
        return nullptr;
      }
      // Acquire: pairs with the release in `add_page`.
      Page* page = entries_[index / page_slots].load(std::memory_order_acquire);
      if (page == nullptr) [[unlikely]] {
        return nullptr;
      }
      Slot* slot = &(*page)[index % page_slots];
      if (slot == nullptr) __builtin_unreachable();  // spares every read a second test
      return slot;
    }

   private:
    friend StateTable;
    View(Entry* entries, std::size_t size) noexcept : entries_(entries), size_(size) {}

    Entry* entries_ = nullptr;
    std::size_t size_ = 0;
  };

  // Acquire: pairs with the release in `grow_directory`.
  View view() const noexcept { return *current_.load(std::memory_order_acquire); }

  // If allocation fails, no slot has changed.
  Slot& find_or_add(std::size_t index) {
    Slot* slot = view().find(index);
    return slot != nullptr ? *slot : add_page(index / page_slots)[index % page_slots];
  }

  void reserve(std::size_t count) {
    for (std::size_t index = 0; index < count; index += page_slots) find_or_add(index);
  }

  // For a thread that has the table to itself. `visit` may add pages.
  template <class Visit>
  void for_each(Visit&& visit) {
    for (std::size_t page = 0; page < pages_->size(); ++page) {
      for (Slot& slot : *(*pages_)[page]) visit(slot);
    }
  }

  // Keeps the slots' memory, even after the table has gone.
  std::shared_ptr<const void> keep_alive() const noexcept { return pages_; }

 private:
  struct Directory {
    explicit Directory(std::size_t size) : entries(size), view(entries.data(), size) {}

    std::vector<Entry> entries;
    View view;
    std::unique_ptr<Directory> replaced;  // readers may still have it; all of these together are smaller than this one
  };

  [[gnu::noinline]] Page& add_page(std::size_t number) {
    auto page = std::make_unique_for_overwrite<Page>();
    const std::lock_guard lock(mutex_);
    if (newest_ == nullptr || number >= newest_->entries.size()) grow_directory(number + 1);
    Entry& entry = newest_->entries[number];
    if (Page* rival = entry.load(std::memory_order_relaxed)) return *rival;
    Page& added = *pages_->emplace_back(std::move(page));
    // Release: pairs with the acquire in `View::find`.
    entry.store(&added, std::memory_order_release);
    return added;
  }

  void grow_directory(std::size_t pages) {
    auto grown = std::make_unique<Directory>(std::max(first_directory_size, std::bit_ceil(pages)));
    for (std::size_t i = 0; newest_ != nullptr && i < newest_->entries.size(); ++i) {
      grown->entries[i].store(newest_->entries[i].load(std::memory_order_relaxed), std::memory_order_relaxed);
    }
    grown->replaced = std::move(newest_);
    newest_ = std::move(grown);
    // Release: pairs with the acquire in `view`.
    current_.store(&newest_->view, std::memory_order_release);
  }

  const View no_directory_;
  std::atomic<const View*> current_{&no_directory_};

  alignas(cache_line) std::mutex mutex_;  // for what follows, which readers do not touch
  std::unique_ptr<Directory> newest_;
  const std::shared_ptr<std::vector<std::unique_ptr<Page>>> pages_ =
      std::make_shared<std::vector<std::unique_ptr<Page>>>();
};

}  // namespace stressprim::detail
