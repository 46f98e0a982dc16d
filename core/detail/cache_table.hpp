// A cache's index: sparse chained buckets that are read without a lock and changed under a lock bit in each.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include <stressprim/core/detail/cache_entry.hpp>
#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/table_memory.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

// `Entry` is a `CacheNode`. The table owns none. An unlinked entry keeps its link, so a reader that has reached it
// still reaches the rest of the chain.
//
// Readers' loads of a bucket, and locking one, are sequentially consistent: otherwise two threads could each insert a
// key and then miss the other's. On x86-64 that costs nothing.
template <class Entry>
class CacheTable {
  using Head = std::atomic<std::uintptr_t>;

 public:
  // A locked bucket.
  class Bucket {
   public:
    Bucket(const Bucket&) = delete;
    Bucket& operator=(const Bucket&) = delete;
    // Release: pairs with the acquiring loads of a head in `find_ready`, `may_hold` and `lock`.
    ~Bucket() { head_.store(word_, std::memory_order_release); }

    template <class Matches>
    Entry* find(std::uint64_t hash, Matches&& matches) const {
      Entry* entry = first(word_);
      while (entry != nullptr && !(entry->has_hash(hash) && matches(*entry))) entry = next(*entry);
      return entry;
    }

    void link(Entry& entry) noexcept {
      entry.next_in_bucket.store(first(word_), std::memory_order_relaxed);
      word_ = reinterpret_cast<std::uintptr_t>(&entry);
    }

    void unlink(Entry& entry) noexcept {
      Entry* before = first(word_);
      if (before == &entry) {
        word_ = reinterpret_cast<std::uintptr_t>(next(entry));
        return;
      }
      while (next(*before) != &entry) before = next(*before);
      // Release: pairs with the acquire in `follow`.
      before->next_in_bucket.store(next(entry), std::memory_order_release);
    }

   private:
    friend class CacheTable;
    Bucket(Head& head, std::uintptr_t word) noexcept : head_(head), word_(word) {}

    Head& head_;
    std::uintptr_t word_;  // what the head becomes on unlocking
  };

  // The top bits choose the bucket.
  static constexpr std::uint64_t spread(std::size_t hash) noexcept { return hash * golden_ratio; }

  // Needs a guard. It may overlook an entry while the table grows, and finds none while it is hidden.
  template <class Matches>
  [[gnu::always_inline]] Entry* find_ready(std::uint64_t hash, Matches&& matches) const {
    const std::uint64_t wanted = cache_tag(hash, CacheStage::ready);
    // Sequentially consistent, because this load replaces a test of the capacity. Pairs with the stores in `hide` and
    // `grow`.
    for (Entry* entry = first(Array::head_in(shown_.load(), hash).load()); entry != nullptr; entry = follow(*entry)) {
      // Acquire: pairs with the release in `CacheNode::settle`.
      if (entry->tag.load(std::memory_order_acquire) == wanted && matches(*entry)) [[likely]] {
        return entry;
      }
    }
    return nullptr;
  }

  // Needs a guard. False only if no entry, ready or pending, had this hash at some moment of the call.
  bool may_hold(std::uint64_t hash) const noexcept {
    const Head& head = current().head(hash);
    for (const Entry* entry = first(head.load()); entry != nullptr; entry = follow(*entry)) {
      if (entry->has_hash(hash)) return true;
    }
    // Growth may have led the walk into another chain, but it locks the bucket first.
    return (head.load() & (locked | moved)) != 0;
  }

  Bucket lock(std::uint64_t hash) noexcept {
    const Array* array = &current();
    for (Backoff backoff;;) {
      Head& head = array->head(hash);
      // Acquire: pairs with the release in `~Bucket`, which publishes `successor` along with `moved`.
      std::uintptr_t word = head.load(std::memory_order_acquire);
      if (word == moved) {
        array = array->successor.get();
      } else if ((word & locked) == 0 && head.compare_exchange_weak(word, word | locked)) {
        return Bucket(head, word);
      } else {
        backoff.pause();
      }
    }
  }

  // Shows `find_ready` an empty table, or the real one again. That spares each hit a test for capacity 0.
  void hide(bool hidden) noexcept {
    const std::lock_guard not_growing(growth_);
    shown_.store((hidden ? empty_array_ : current()).packed());
  }

  void prefetch(std::uint64_t hash) const noexcept { prefetch_for_write(&current().head(hash)); }

  // Grows if that many entries would crowd it and no other thread is doing so. `std::bad_alloc` changes nothing.
  void make_room(std::size_t entries) {
    if (!current().has_room(entries) && !growth_.seems_held()) grow(entries);
  }

 private:
  static constexpr std::uintptr_t locked = 1;
  static constexpr std::uintptr_t moved = 2;  // the whole word, once the chain is in the next array
  static constexpr unsigned hash_bits = 64;
  static constexpr unsigned initial_bits = checking_build ? 1 : 4;
  static constexpr std::size_t buckets_per_entry = checking_build ? 1 : 4;

  // Outgrown arrays stay until the end, so that writers need no guard. Together they are smaller than the last.
  struct Array {
    explicit Array(unsigned bits)
        : shift(hash_bits - bits), memory(size() * sizeof(Head)), heads(reinterpret_cast<Head*>(memory.start())) {
      std::uninitialized_value_construct_n(heads, size());
    }

    std::size_t size() const noexcept { return std::size_t{1} << (hash_bits - shift); }
    bool has_room(std::size_t entries) const noexcept { return entries * buckets_per_entry <= size(); }
    Head& head(std::uint64_t hash) const noexcept { return heads[hash >> shift]; }

    // All that a hit needs, in one word.
    std::uintptr_t packed() const noexcept { return reinterpret_cast<std::uintptr_t>(heads) | shift; }
    [[gnu::always_inline]] static Head& head_in(std::uintptr_t packed, std::uint64_t hash) noexcept {
      static_assert(TableMemory::alignment == hash_bits);
      return reinterpret_cast<Head*>(packed - packed % hash_bits)[hash >> packed % hash_bits];
    }

    const unsigned shift;
    const TableMemory memory;
    Head* const heads;
    std::unique_ptr<Array> successor;
  };

  static Entry* first(std::uintptr_t word) noexcept { return reinterpret_cast<Entry*>(word & ~(locked | moved)); }
  // For the holder of the lock.
  static Entry* next(const Entry& entry) noexcept { return entry.next_in_bucket.load(std::memory_order_relaxed); }
  // Acquire: pairs with the releases in `Bucket::unlink` and `move_chain`.
  static Entry* follow(const Entry& entry) noexcept { return entry.next_in_bucket.load(std::memory_order_acquire); }

  // Acquire: pairs with the release in `grow`.
  Array& current() const noexcept { return *current_.load(std::memory_order_acquire); }

  [[gnu::noinline]] void grow(std::size_t entries) {
    const std::unique_lock growing(growth_, std::try_to_lock);
    Array& old = current();
    if (!growing || old.has_room(entries)) return;
    reach_rare_path("growths");
    old.successor = std::make_unique<Array>(hash_bits - old.shift + 1);
    for (std::uint64_t index = 0; index < old.size(); ++index) move_chain(lock(index << old.shift), *old.successor);
    // Release: pairs with the acquire in `current`.
    current_.store(old.successor.get(), std::memory_order_release);
    if (shown_.load(std::memory_order_relaxed) == old.packed()) shown_.store(old.successor->packed());
  }

  // The two buckets that take the chain cannot be reached until this one is marked.
  static void move_chain(Bucket&& bucket, const Array& target) noexcept {
    for (Entry* entry = first(bucket.word_); entry != nullptr;) {
      Entry* const following = next(*entry);
      Head& head = target.head(entry->hash());
      // Release: pairs with the acquire in `follow`, so that a reader that follows this link into the new chain finds
      // the bucket locked.
      entry->next_in_bucket.store(first(head.load(std::memory_order_relaxed)), std::memory_order_release);
      head.store(reinterpret_cast<std::uintptr_t>(entry), std::memory_order_relaxed);
      entry = following;
    }
    bucket.word_ = moved;
  }

  Array first_array_{initial_bits};
  const Array empty_array_{1};
  std::atomic<Array*> current_{&first_array_};
  std::atomic<std::uintptr_t> shown_{first_array_.packed()};  // changes under `growth_`
  SpinLock growth_;
};

}  // namespace stressprim::detail
