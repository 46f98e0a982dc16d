// An array of atomic pointers that grows while it is being read.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail {

// `view` and `set` may be called at any time. Callers of the rest share a lock.
template <class T>
class PointerArray {
 public:
  // One generation. It stays valid as long as the array, but gains no entries once a larger one has replaced it.
  class View {
   public:
    View() = default;

    // Null beyond the end.
    [[gnu::always_inline]] T* find(std::size_t index) const noexcept {
      // Acquire: pairs with the release in `set`.
      return __builtin_expect(index < size_, true) ? entries_[index].load(std::memory_order_acquire) : nullptr;
    }

    // For a caller that sets entries in rising order.
    void prefetch_after(std::size_t index) const noexcept {
      constexpr std::size_t distance = 32;
      if (index + distance < size_) prefetch_for_write(entries_ + index + distance);
    }

   private:
    friend PointerArray;
    View(std::atomic<T*>* entries, std::size_t size) noexcept : entries_(entries), size_(size) {}

    std::atomic<T*>* entries_ = nullptr;
    std::size_t size_ = 0;
  };

  // Acquire: pairs with the store in `grow`.
  View view() const noexcept { return *current_.load(std::memory_order_acquire); }

  // Does nothing beyond the end. A call that races with `grow` may reach only the older generation.
  void set(std::size_t index, T* pointer) noexcept {
    // Pairs with the store in `grow`. Both are sequentially consistent so that callers can make up for such a race.
    const View& current = *current_.load(std::memory_order_seq_cst);
    // Release: pairs with the acquire in `View::find`.
    if (index < current.size_) current.entries_[index].store(pointer, std::memory_order_release);
  }

  std::size_t size() const noexcept { return newest_ != nullptr ? newest_->entries.size() : 0; }

  // In every generation.
  void clear(std::size_t index) noexcept {
    for (Generation* each = newest_.get(); each != nullptr && index < each->entries.size();
         each = each->replaced.get()) {
      each->entries[index].store(nullptr, std::memory_order_relaxed);
    }
  }

  // To at least twice the size.
  void grow(std::size_t new_size) {
    if (size() > 0) reach_rare_path("growths");
    auto grown = std::make_unique<Generation>(new_size);
    for (std::size_t index = 0; index < size(); ++index) {
      grown->entries[index].store(newest_->view.find(index), std::memory_order_relaxed);
    }
    grown->replaced = std::move(newest_);
    newest_ = std::move(grown);
    // Pairs with the loads in `view` and `set`.
    current_.store(&newest_->view, std::memory_order_seq_cst);
  }

 private:
  struct Generation {
    explicit Generation(std::size_t size) : entries(size), view(entries.data(), size) {}

    std::vector<std::atomic<T*>> entries;
    View view;
    std::unique_ptr<Generation> replaced;  // readers may still have it; all of these together are smaller than this
  };

  const View empty_;
  std::atomic<const View*> current_{&empty_};
  std::unique_ptr<Generation> newest_;
};

}  // namespace stressprim::detail
