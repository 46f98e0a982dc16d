// The yardstick: the design of the TSL profiler's LockFreeQueue and BlockedQueue (OpenXLA).
//
// Linked blocks each know the index of their first slot. One end index is stored on every push and loaded on every pop,
// and all cursors share a cache line. It departs from that design only to be correct: a block holds at least one item,
// the next block is allocated before the item is taken, and self-move changes nothing.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace stressprim::spsc_queue::reference {

inline constexpr std::size_t default_block_bytes = 64 * 1024;

template <class T, std::size_t Bytes>
struct Block {
  static constexpr std::size_t header_bytes = std::max(sizeof(std::size_t) + sizeof(void*), alignof(T));
  static constexpr std::size_t slots = (std::max(Bytes, header_bytes + sizeof(T)) - header_bytes) / sizeof(T);

  explicit Block(std::size_t first_index) : first(first_index) {}

  T* slot(std::size_t index) { return reinterpret_cast<T*>(storage) + (index - first); }
  bool ends_at(std::size_t index) const { return index - first == slots; }

  std::size_t first;
  Block* next = nullptr;
  alignas(T) std::byte storage[slots * sizeof(T)];
};

struct PlainIndex {
  std::size_t load() const { return value; }
  void store(std::size_t index) { value = index; }
  std::size_t value = 0;
};

struct SharedIndex {
  std::size_t load() const { return value.load(std::memory_order_acquire); }        // pairs with `store`
  void store(std::size_t index) { value.store(index, std::memory_order_release); }  // pairs with `load`
  std::atomic<std::size_t> value{0};
};

// What the two queues have in common. The block that the end index falls in always exists.
template <class T, std::size_t Bytes, class Index>
class BasicQueue {
 public:
  static constexpr std::size_t slots_per_block = Block<T, Bytes>::slots;

  BasicQueue() : start_block_(new Node(0)), end_block_(start_block_) {}
  BasicQueue(const BasicQueue&) = delete;
  BasicQueue& operator=(const BasicQueue&) = delete;
  ~BasicQueue() {
    clear();
    delete end_block_;
  }

  void push(T&& item) {
    const std::size_t end = end_.load();
    if (end_block_->ends_at(end + 1)) [[unlikely]] {
      auto next = std::make_unique<Node>(end + 1);
      std::construct_at(end_block_->slot(end), std::move(item));
      end_block_->next = next.release();
      end_block_ = end_block_->next;
    } else {
      std::construct_at(end_block_->slot(end), std::move(item));
    }
    end_.store(end + 1);
  }

  std::optional<T> pop() {
    if (start_ == end_.load()) return std::nullopt;
    if constexpr (std::is_trivially_copyable_v<T>) {
      T item(std::move(*start_block_->slot(start_)));  // kept out of memory, as in SpscQueue::pop
      drop_front();
      return item;
    } else {
      return take_front();
    }
  }

  void clear() {
    for (const std::size_t end = end_.load(); start_ != end;) drop_front();
  }

 protected:
  using Node = Block<T, Bytes>;
  template <class, std::size_t>
  friend class Queue;

  std::optional<T> take_front() {
    std::optional<T> item(std::in_place, std::move(*start_block_->slot(start_)));
    drop_front();
    return item;
  }

  void drop_front() {
    std::destroy_at(start_block_->slot(start_));
    if (start_block_->ends_at(++start_)) [[unlikely]] {
      delete std::exchange(start_block_, start_block_->next);
    }
  }

  Node* start_block_;
  std::size_t start_ = 0;
  Node* end_block_;
  Index end_;
};

// For one thread at a time.
template <class T, std::size_t Bytes = default_block_bytes>
class PlainQueue : public BasicQueue<T, Bytes, PlainIndex> {
 public:
  class iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    iterator() = default;
    iterator(Block<T, Bytes>* block, std::size_t index) : block_(block), index_(index) {}

    T& operator*() const { return *block_->slot(index_); }
    iterator& operator++() {
      if (block_->ends_at(++index_)) block_ = block_->next;
      return *this;
    }
    iterator operator++(int) { return std::exchange(*this, std::next(*this)); }
    bool operator==(const iterator& other) const { return index_ == other.index_; }

   private:
    Block<T, Bytes>* block_ = nullptr;
    std::size_t index_ = 0;
  };

  PlainQueue() = default;
  PlainQueue(PlainQueue&& other) : PlainQueue() { swap(other); }
  PlainQueue& operator=(PlainQueue&& other) {
    if (this != &other) {
      this->clear();
      swap(other);
    }
    return *this;
  }

  iterator begin() { return {this->start_block_, this->start_}; }
  iterator end() { return {this->end_block_, this->end_.load()}; }

 private:
  void swap(PlainQueue& other) {
    std::swap(this->start_block_, other.start_block_);
    std::swap(this->start_, other.start_);
    std::swap(this->end_block_, other.end_block_);
    std::swap(this->end_, other.end_);
  }
};

// For one producer and one consumer.
template <class T, std::size_t Bytes = default_block_bytes>
class Queue : public BasicQueue<T, Bytes, SharedIndex> {
 public:
  PlainQueue<T, Bytes> pop_all() {
    PlainQueue<T, Bytes> all;
    const std::size_t end = this->end_.load();
    relink_full_blocks(all, end);
    // The rest is less than a block. The start moves once, since it shares a line with the producer's cursor.
    BasicQueue<T, Bytes, PlainIndex>& taken = all;
    T* const rest = this->start_block_->slot(this->start_);
    const std::size_t count = end - this->start_;
    std::uninitialized_move_n(rest, count, taken.end_block_->slot(taken.end_.load()));
    std::destroy_n(rest, count);
    taken.end_.store(taken.end_.load() + count);
    this->start_ = end;
    return all;
  }

 private:
  // Puts them in front of the one empty block that `all` has.
  void relink_full_blocks(BasicQueue<T, Bytes, PlainIndex>& all, std::size_t end) {
    Block<T, Bytes>* const first = this->start_block_;
    Block<T, Bytes>* last = nullptr;
    while (end - this->start_block_->first >= this->slots_per_block) {
      last = std::exchange(this->start_block_, this->start_block_->next);
    }
    if (last == nullptr) return;
    last->next = all.end_block_;
    all.start_block_ = first;
    all.start_ = std::exchange(this->start_, this->start_block_->first);
    all.end_block_->first = this->start_;
    all.end_.store(this->start_);
  }
};

}  // namespace stressprim::spsc_queue::reference
