// BlockQueue: an unbounded FIFO for one thread at a time, and what SpscQueue::pop_all returns.
//
// Items lie in linked blocks of `BlockBytes` and never move, so `push` invalidates no reference and no iterator but
// `end()`. An empty new queue owns no memory. Every operation but `clear` takes constant time.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <stressprim/core/detail/queue_block.hpp>

namespace stressprim {

template <class T, std::size_t BlockBytes>
class SpscQueue;

template <class T, std::size_t BlockBytes = detail::default_queue_block_bytes>
class BlockQueue {
  using Block = detail::QueueBlock<T, BlockBytes>;
  template <class Item>
  class Iterator;

 public:
  using value_type = T;
  using iterator = Iterator<T>;
  using const_iterator = Iterator<const T>;

  // At least 1: a block grows to hold an item that is larger than `BlockBytes`.
  static constexpr std::size_t slots_per_block = Block::slots;

  BlockQueue() = default;
  // Both moves leave `other` empty and usable. Moving a queue to itself changes nothing.
  BlockQueue(BlockQueue&& other) noexcept
      : chain_(std::exchange(other.chain_, {})), spares_(std::move(other.spares_)) {}
  BlockQueue& operator=(BlockQueue&& other) noexcept {
    BlockQueue taken(std::move(other));
    std::swap(chain_, taken.chain_);
    std::swap(spares_, taken.spares_);
    return *this;
  }
  ~BlockQueue() {
    while (!empty()) clear();
    if (chain_.first != nullptr) release(chain_.first);
  }

  // If allocation fails, neither the queue nor the arguments have changed. If T's constructor throws, the queue has
  // not.
  void push(T&& item) { emplace(std::move(item)); }
  void push(const T& item) { emplace(item); }
  template <class... Args>
  void emplace(Args&&... args) {
    if (chain_.last != nullptr && chain_.tail != chain_.last->end()) [[likely]] {
      std::construct_at(chain_.tail, std::forward<Args>(args)...);
      ++chain_.tail;
      ++chain_.size;
      return;
    }
    std::unique_ptr<Block> block = spares_ ? spares_->take() : std::make_unique_for_overwrite<Block>();
    std::construct_at(block->begin(), std::forward<Args>(args)...);
    append(block.release(), 1);
  }

  // The oldest item, if there is one. If moving it throws, it stays.
  std::optional<T> pop() noexcept(std::is_nothrow_move_constructible_v<T>) {
    if (empty()) return std::nullopt;
    if constexpr (std::is_trivially_copyable_v<T>) {
      T item(std::move(*chain_.head++));  // kept out of memory, as in SpscQueue::pop
      --chain_.size;
      leave_spent_block();
      return item;
    } else {
      return take_front();
    }
  }

  void clear() noexcept {
    // Detached first, so that an item's destructor finds an empty, usable queue.
    const Chain old = std::exchange(chain_, {});
    T* from = old.head;
    for (Block* block = old.first; block != nullptr;) {
      std::destroy(from, block == old.last ? old.tail : block->end());
      release(std::exchange(block, block->next));
      if (block != nullptr) from = block->begin();
    }
  }

  [[nodiscard]] bool empty() const noexcept { return chain_.size == 0; }
  [[nodiscard]] std::size_t size() const noexcept { return chain_.size; }

  // Oldest first. `pop` invalidates only iterators to the item that it removes.
  iterator begin() noexcept { return {chain_.first, chain_.head}; }
  iterator end() noexcept { return {chain_.last, chain_.tail}; }
  const_iterator begin() const noexcept { return {chain_.first, chain_.head}; }
  const_iterator end() const noexcept { return {chain_.last, chain_.tail}; }

 private:
  friend class SpscQueue<T, BlockBytes>;

  // Blocks between the first and the last are full, and `head` is at the end of a block only if that is the last.
  struct Chain {
    Block* first = nullptr;
    T* head = nullptr;
    Block* last = nullptr;
    T* tail = nullptr;
    std::size_t size = 0;
  };

  // Adds a block whose first `count` slots hold items. The last block, if any, must be full.
  void append(Block* block, std::size_t count) noexcept {
    if (chain_.last == nullptr) {
      chain_.first = block;
      chain_.head = block->begin();
    } else {
      chain_.last->next = block;
    }
    chain_.last = block;
    chain_.tail = block->begin() + count;
    chain_.size += count;
    leave_spent_block();
  }

  std::optional<T> take_front() {
    std::optional<T> item = detail::take_item(chain_.head);
    --chain_.size;
    leave_spent_block();
    return item;
  }

  void leave_spent_block() noexcept {
    if (chain_.head != chain_.first->end() || chain_.first == chain_.last) return;
    release(std::exchange(chain_.first, chain_.first->next));
    chain_.head = chain_.first->begin();
  }

  void release(Block* block) noexcept {
    if (spares_) {
      spares_->give(block);
    } else {
      delete block;
    }
  }

  Chain chain_;
  std::shared_ptr<detail::SpareBlocks<Block>> spares_;  // of the SpscQueue that the blocks came from, if any
};

template <class T, std::size_t BlockBytes>
template <class Item>
class BlockQueue<T, BlockBytes>::Iterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = Item*;
  using reference = Item&;

  Iterator() = default;
  template <class Mutable>
    requires(std::is_const_v<Item> && std::is_same_v<Mutable, T>)
  Iterator(const Iterator<Mutable>& other) noexcept : block_(other.block_), slot_(other.slot_) {}

  reference operator*() const noexcept { return *slot_; }
  pointer operator->() const noexcept { return slot_; }

  Iterator& operator++() noexcept {
    if (++slot_ == block_->end() && block_->next != nullptr) [[unlikely]] {
      block_ = block_->next;
      slot_ = block_->begin();
    }
    return *this;
  }
  Iterator operator++(int) noexcept {
    const Iterator before = *this;
    ++*this;
    return before;
  }

  friend bool operator==(const Iterator& left, const Iterator& right) noexcept { return left.slot_ == right.slot_; }

 private:
  friend class BlockQueue;
  template <class>
  friend class Iterator;

  Iterator(Block* block, T* slot) noexcept : block_(block), slot_(slot) {}

  Block* block_ = nullptr;
  T* slot_ = nullptr;
};

}  // namespace stressprim
