// One key of a cache with its value, and the two ways in which a caller holds one.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include <stressprim/core/detail/reclamation.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim::detail {

// Kept in the low bits of an entry's hash, so that one comparison finds a ready entry. That stage has both bits set,
// which saves a hit from clearing them.
enum class CacheStage : std::uint64_t { pending, awaited, failed, ready };
inline constexpr std::uint64_t cache_stage_mask = 3;

constexpr std::uint64_t cache_tag(std::uint64_t hash, CacheStage stage) noexcept {
  return (hash & ~cache_stage_mask) | static_cast<std::uint64_t>(stage);
}

struct CacheFailure {
  Error error{};
  std::exception_ptr exception{};  // if set, `error` means nothing
};

// What the store can do with an entry without knowing its type: the functions of these names in `CacheEntry`.
struct CacheEntryOperations {
  Retired* (*vacate)(Retired*) noexcept;
  void (*free)(void*) noexcept;
};

// The fields that a hit seldom touches. They are in a base class so that they come first, and the fields that a hit
// reads are adjacent.
template <class Node>
struct CacheEntryHeader : Retired {
  // The cache's own reference lasts until the entry is reclaimed; handles and waiters hold the others.
  std::atomic<std::uint32_t> references{1};
  // It has left the table early. Set under the locks of its bucket and of all shards, so any of those lets it be read.
  bool invalidated = false;
  const std::thread::id creator = std::this_thread::get_id();
  std::atomic<Node*> next_in_bucket{nullptr};
};

// The part of an entry that does not depend on its key and value. The table and the store see only this, so caches of
// different types share their code.
template <class OrderHook>
struct CacheNode : CacheEntryHeader<CacheNode<OrderHook>>, OrderHook {
  explicit CacheNode(std::uint64_t key_hash) noexcept : tag(cache_tag(key_hash, CacheStage::pending)) {}

  std::uint64_t hash() const noexcept { return tag.load(std::memory_order_relaxed) & ~cache_stage_mask; }

  bool has_hash(std::uint64_t other) const noexcept { return hash() == (other & ~cache_stage_mask); }

  CacheStage stage(std::memory_order order) const noexcept { return CacheStage{tag.load(order) & cache_stage_mask}; }

  // Acquire: pairs with the release in `settle`.
  bool is_settled() const noexcept { return stage(std::memory_order_acquire) >= CacheStage::failed; }

  // Publishes the value or the failure, and returns whether a waiter may be asleep.
  // Release: pairs with the acquires in `is_settled` and `CacheTable::find_ready`.
  bool settle(CacheStage outcome) noexcept {
    const std::uint64_t before = tag.exchange(cache_tag(hash(), outcome), std::memory_order_release);
    return CacheStage{before & cache_stage_mask} == CacheStage::awaited;
  }

  void mark_awaited() noexcept {
    std::uint64_t expected = cache_tag(hash(), CacheStage::pending);
    tag.compare_exchange_strong(expected, cache_tag(hash(), CacheStage::awaited), std::memory_order_relaxed);
  }

  void retain() noexcept { this->references.fetch_add(1, std::memory_order_relaxed); }

  std::atomic<std::uint64_t> tag;
};

// A pending key may borrow its caller's memory, so it is read only under the lock of its bucket. A ready entry's key
// and value never change. A failed entry has a failure and neither of those.
template <class K, class V, class OrderHook>
struct CacheEntry : CacheNode<OrderHook> {
  using Key = K;
  using Value = V;
  using Allocator = std::allocator<CacheEntry>;

  template <class Argument>
  CacheEntry(std::uint64_t key_hash, Argument&& argument)
      : CacheNode<OrderHook>(key_hash), key(std::forward<Argument>(argument)) {}

  ~CacheEntry() {
    const CacheStage last = this->stage(std::memory_order_relaxed);
    if (last == CacheStage::failed) {
      std::destroy_at(&failure);
      return;
    }
    std::destroy_at(std::addressof(key));  // first, since it may point into the value
    if (last == CacheStage::ready) std::destroy_at(std::addressof(value));
  }

  // In `spare`, which came from `vacate`, or else in new memory.
  template <class Argument>
  static CacheEntry* make(Retired* spare, std::uint64_t key_hash, Argument&& argument) {
    void* const memory = spare != nullptr ? static_cast<void*>(spare) : Allocator().allocate(1);
    try {
      return ::new (memory) CacheEntry(key_hash, std::forward<Argument>(argument));
    } catch (...) {
      free(memory);
      throw;
    }
  }

  // Drops a reference. The last one destroys the entry, and gets its memory as a spare.
  static Retired* vacate(Retired* node) noexcept {
    auto* const entry = static_cast<CacheEntry*>(node);
    auto& count = entry->references;
    // Release and acquire: pair with each other, so that every holder's reads precede the destruction.
    if (count.load(std::memory_order_acquire) != 1 && count.fetch_sub(1, std::memory_order_acq_rel) != 1)
      return nullptr;
    std::destroy_at(entry);
    return ::new (static_cast<void*>(entry)) Retired;
  }

  static void free(void* spare) noexcept { Allocator().deallocate(static_cast<CacheEntry*>(spare), 1); }

  void release() noexcept {
    if (Retired* spare = vacate(this)) free(spare);
  }

  union {
    Key key;
  };
  union {
    Value value;
    CacheFailure failure;
  };
};

// Shares the ownership of a value, and may outlive the cache. Copying one writes to a shared count.
template <class Entry>
class CacheHandle {
 public:
  using Value = typename Entry::Value;

  CacheHandle() = default;
  // Takes over a reference.
  explicit CacheHandle(Entry* entry) noexcept : entry_(entry) {}
  CacheHandle(const CacheHandle& other) noexcept : entry_(other.entry_) {
    if (entry_ != nullptr) entry_->retain();
  }
  CacheHandle(CacheHandle&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  CacheHandle& operator=(CacheHandle other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~CacheHandle() {
    if (entry_ != nullptr) drop(entry_);
  }

  explicit operator bool() const noexcept { return entry_ != nullptr; }
  const Value& operator*() const noexcept { return entry_->value; }
  const Value* operator->() const noexcept { return std::addressof(entry_->value); }

 private:
  template <class>
  friend class CacheGuard;

  [[gnu::noinline]] static void drop(Entry* entry) noexcept { entry->release(); }

  Entry* entry_ = nullptr;
};

// Keeps a value alive for a short while, at no cost to other threads. It holds back the destruction of whatever the
// cache evicts meanwhile, and must end before the cache does.
template <class Entry>
class CacheGuard {
 public:
  using Value = typename Entry::Value;

  CacheGuard() = default;
  CacheGuard(Entry* entry, ReadGuard&& reading) noexcept : entry_(entry), reading_(std::move(reading)) {}
  // Takes over a reference.
  explicit CacheGuard(Entry* entry) noexcept : entry_(entry) {}
  CacheGuard(CacheGuard&& other) noexcept
      : entry_(std::exchange(other.entry_, nullptr)), reading_(std::move(other.reading_)) {}
  CacheGuard& operator=(CacheGuard other) noexcept {
    std::swap(entry_, other.entry_);
    std::swap(reading_, other.reading_);
    return *this;
  }
  [[gnu::always_inline]] ~CacheGuard() {
    if (!reading_ && entry_ != nullptr) [[unlikely]] {
      CacheHandle<Entry>::drop(entry_);
    }
  }

  explicit operator bool() const noexcept { return entry_ != nullptr; }
  const Value& operator*() const noexcept { return entry_->value; }
  const Value* operator->() const noexcept { return std::addressof(entry_->value); }

  // For keeping the value. An empty guard gives an empty handle.
  CacheHandle<Entry> handle() const noexcept {
    if (entry_ != nullptr) entry_->retain();
    return CacheHandle<Entry>(entry_);
  }

 private:
  Entry* entry_ = nullptr;
  ReadGuard reading_;  // without it, the guard owns a reference
};

}  // namespace stressprim::detail
