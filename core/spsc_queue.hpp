// SpscQueue: an unbounded FIFO from one producer to one consumer.
//
// Use it where the producer must never wait, as when a traced thread records events for a collector. Either role may
// pass to another thread if the hand-over is itself synchronised. It is not for several producers or consumers at once,
// and it has no back-pressure: a consumer that falls behind costs memory.
//
// Design. Items lie in linked blocks, as in the TSL profiler's LockFreeQueue. The count of items pushed is both the
// producer's only cursor and the one word through which it publishes, and the producer prefetches the slots that it
// will write next. The consumer rereads the count only when it has used up what it last saw.
//
// Costs. `push` is two stores and `pop` one, with no read-modify-write except once a block. While the producer is
// streaming, a `pop` that has caught up may first spin for 3 microseconds (detail/queue_pacer.hpp). An emptied queue
// keeps at most ten blocks, and one that was never used has none.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <stressprim/core/block_queue.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/queue_block.hpp>
#include <stressprim/core/detail/queue_pacer.hpp>

namespace stressprim {

// `BlockBytes` includes the block's header.
template <class T, std::size_t BlockBytes = detail::default_queue_block_bytes>
class SpscQueue {
  using Block = detail::QueueBlock<T, BlockBytes>;

 public:
  using value_type = T;

  // At least 1: a block grows to hold an item that is larger than `BlockBytes`.
  static constexpr std::size_t slots_per_block = Block::slots;

  SpscQueue() = default;
  SpscQueue(const SpscQueue&) = delete;
  SpscQueue& operator=(const SpscQueue&) = delete;

  // Destroys the items that are left. Both roles must have finished.
  ~SpscQueue() {
    while (consumer_.popped() != producer_.pushed.load(std::memory_order_relaxed)) clear();
    delete consumer_.block;
  }

  // Producer only. Wait-free, but for the allocator when there is no spare block. If allocation fails, neither the
  // queue nor the arguments have changed. If T's constructor, which must not push, throws, the queue has not changed.
  [[gnu::always_inline]] void push(T&& item) { emplace(std::move(item)); }
  [[gnu::always_inline]] void push(const T& item) { emplace(item); }
  template <class... Args>
  [[gnu::always_inline]] void emplace(Args&&... args) {
    const std::uint64_t index = producer_.pushed.load(std::memory_order_relaxed);
    const std::uint64_t room = producer_.block_limit - index;
    T* slot = producer_.block_end - room;
    if (room > prefetch_slots) [[likely]] {
      prefetch(slot + prefetch_slots);
    } else if (room != 0) {
      prefetch_upcoming(prefetch_slots - room);
    } else {
      slot = upcoming_block().begin();
      std::construct_at(slot, std::forward<Args>(args)...);
      link_upcoming_block();
      publish(index + 1);
      return;
    }
    std::construct_at(slot, std::forward<Args>(args)...);
    publish(index + 1);
  }

  // Consumer only; wait-free. The oldest item, or nothing if none is visible. If moving it throws, it stays.
  [[gnu::always_inline]] std::optional<T> pop() noexcept(std::is_nothrow_move_constructible_v<T>) {
    if (consumer_.head == consumer_.run_end && !find_items()) [[unlikely]] {
      return std::nullopt;
    }
    if constexpr (std::is_trivially_copyable_v<T>) {
      // GCC passes a named optional through memory, at several times the cost of the rest of a pop.
      return std::move(*consumer_.head++);
    } else {
      return detail::take_item(consumer_.head);
    }
  }

  // Consumer only. Everything that was visible at the call. Blocks that the producer has left are handed over, and only
  // the items of its current block are moved. The result may outlive this queue and go to any thread.
  //
  // An exception leaves every item in this queue. As with std::vector, items whose move may throw are copied instead;
  // if they cannot be, such an exception leaves some of them moved-from.
  BlockQueue<T, BlockBytes> pop_all() {
    BlockQueue<T, BlockBytes> all;
    const std::size_t count = look();
    if (count == 0) return all;
    if (consumer_.head == consumer_.run_end) open_run();

    const Position stop = position_after(count);
    T* const from = stop.block == consumer_.block ? consumer_.head : stop.block->begin();
    std::unique_ptr<Block> copy = spares_->take();
    T* const copy_end = relocate(from, stop.slot, copy->begin());

    all.spares_ = spares_;
    all.chain_ = {.first = copy.get(), .head = copy->begin(), .last = copy.get(), .tail = copy_end, .size = count};
    if (stop.block != consumer_.block) {
      all.chain_.first = consumer_.block;
      all.chain_.head = consumer_.head;
      stop.previous->next = copy.get();
    }
    static_cast<void>(copy.release());
    consumer_.block = stop.block;
    consumer_.head = consumer_.run_end = stop.slot;
    consumer_.run_limit = consumer_.visible;
    return all;
  }

  // Consumer only. Destroys everything that was visible at the call.
  void clear() noexcept {
    look();
    for (const std::uint64_t stop = consumer_.visible; consumer_.popped() < stop;) {
      if (consumer_.head == consumer_.run_end) open_run();
      if constexpr (std::is_trivially_destructible_v<T>) {
        consumer_.head = consumer_.run_end;
      } else {
        detail::drop_item(consumer_.head);
      }
    }
  }

 private:
  // Far enough ahead to hide taking a line back from the consumer's core.
  static constexpr std::size_t prefetch_bytes = 1024;
  static constexpr std::size_t prefetch_slots = std::min(prefetch_bytes / sizeof(T), slots_per_block / 2);

  struct alignas(detail::cache_line) Producer {
    std::atomic<std::uint64_t> pushed{0};
    std::uint64_t block_limit = 0;  // what `pushed` will be when the current block is full
    T* block_end = nullptr;
    Block* block = nullptr;
    std::unique_ptr<Block> upcoming;  // not linked until it holds an item
  };

  // A run is a stretch of visible items within one block, which `pop` takes with no other check.
  struct alignas(detail::cache_line) Consumer {
    std::uint64_t popped() const noexcept { return run_limit - static_cast<std::uint64_t>(run_end - head); }

    T* head = nullptr;
    T* run_end = nullptr;
    std::uint64_t run_limit = 0;  // what `popped` will be at the end of the run
    std::uint64_t visible = 0;    // `pushed`, as last seen
    Block* block = nullptr;
    detail::QueuePacer<> pacer;
  };

  struct Position {
    Block* previous;
    Block* block;
    T* slot;
  };

  static void prefetch(const T* slot) noexcept {
    if constexpr (prefetch_slots != 0 && !detail::checking_build) {
      for (std::size_t offset = 0; offset < sizeof(T); offset += detail::transfer_line) {
        detail::prefetch_for_write(reinterpret_cast<const std::byte*>(slot) + offset);
      }
    }
  }

  void prefetch_upcoming(std::size_t slot) noexcept {
    if (slot == 0 && !producer_.upcoming) reserve_spare_block();
    if (producer_.upcoming) prefetch(producer_.upcoming->begin() + slot);
  }

  [[gnu::noinline]] void reserve_spare_block() noexcept { producer_.upcoming = spares_->take_spare(); }

  [[gnu::noinline]] Block& upcoming_block() {
    if (!producer_.upcoming) producer_.upcoming = spares_->take();
    return *producer_.upcoming;
  }

  [[gnu::noinline]] void link_upcoming_block() noexcept {
    Block* const block = producer_.upcoming.release();
    (producer_.block != nullptr ? producer_.block->next : first_block_) = block;
    producer_.block = block;
    producer_.block_end = block->end();
    producer_.block_limit += slots_per_block;
  }

  // Pairs with the acquire in `look`: the items below `count`, and the links that lead to them, are complete.
  void publish(std::uint64_t count) noexcept { producer_.pushed.store(count, std::memory_order_release); }

  // Rereads the producer's count, and returns how many items are ready.
  std::size_t look() noexcept {
    // Pairs with the release in `publish`.
    consumer_.visible = producer_.pushed.load(std::memory_order_acquire);
    return static_cast<std::size_t>(consumer_.visible - consumer_.popped());
  }

  // At the end of a run: opens the next, unless the queue is empty.
  [[gnu::always_inline]] bool find_items() noexcept {
    if (consumer_.visible == consumer_.run_limit && consumer_.pacer.look([this] { return look(); }) == 0) return false;
    open_run();
    return true;
  }

  // The last run must be used up, and an item visible.
  [[gnu::always_inline]] void open_run() noexcept {
    if (consumer_.block == nullptr || consumer_.head == consumer_.block->end()) [[unlikely]] {
      enter_next_block();
    }
    const auto in_block = static_cast<std::uint64_t>(consumer_.block->end() - consumer_.head);
    const std::uint64_t length = std::min(consumer_.visible - consumer_.run_limit, in_block);
    consumer_.run_end = consumer_.head + length;
    consumer_.run_limit += length;
  }

  [[gnu::noinline]] void enter_next_block() noexcept {
    Block* const spent = consumer_.block;
    consumer_.block = spent != nullptr ? spent->next : first_block_;
    consumer_.head = consumer_.block->begin();
    if (spent != nullptr) spares_->give(spent);
  }

  // Just past the last of the next `count` visible items, and in the same block as that one.
  Position position_after(std::size_t count) const noexcept {
    Position at{nullptr, consumer_.block, consumer_.head};
    while (count > static_cast<std::size_t>(at.block->end() - at.slot)) {
      count -= static_cast<std::size_t>(at.block->end() - at.slot);
      at = {at.block, at.block->next, at.block->next->begin()};
    }
    at.slot += count;
    return at;
  }

  static T* relocate(T* from, T* to, T* destination) {
    T* end = nullptr;
    if constexpr (std::is_nothrow_move_constructible_v<T> || !std::is_copy_constructible_v<T>) {
      end = std::uninitialized_move(from, to, destination);
    } else {
      end = std::uninitialized_copy(from, to, destination);
    }
    std::destroy(from, to);
    return end;
  }

  Producer producer_;
  Consumer consumer_;
  // Shared with the results of `pop_all`, through which most blocks return when a collector drains the queue.
  const std::shared_ptr<detail::SpareBlocks<Block>> spares_ = std::make_shared<detail::SpareBlocks<Block>>();
  Block* first_block_ = nullptr;  // written once, before the first item is published
};

}  // namespace stressprim
