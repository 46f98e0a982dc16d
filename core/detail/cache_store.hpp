// What a cache holds, and how entries come and go: admission, eviction and reclamation. The only user code that it runs
// is destructors, with no lock held, and the comparison of keys in `invalidate`.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

#include <stressprim/core/detail/cache_entry.hpp>
#include <stressprim/core/detail/cache_order.hpp>
#include <stressprim/core/detail/cache_spares.hpp>
#include <stressprim/core/detail/cache_table.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/reclamation.hpp>
#include <stressprim/core/detail/waiting.hpp>

namespace stressprim::detail {

// Numbers threads in the order of their first miss, so that the first few never share a shard.
inline std::size_t cache_thread_number() noexcept {
  static constinit std::atomic<std::size_t> threads{0};
  static constinit thread_local std::size_t number = 0;
  if (number == 0) number = threads.fetch_add(1, std::memory_order_relaxed) + 1;
  return number;
}

// A thread queues the entries that it creates in a shard of its own and, in a full cache, evicts from there too, unless
// another shard has clearly older entries. The count of entries then stays as it is, so a miss writes to no line that
// all threads share. Shards are locked in order of address, and before any bucket.
template <class Order>
class CacheStore {
 public:
  using Entry = CacheNode<typename Order::Hook>;

  struct alignas(cache_line) Shard {
    SpinLock lock;
    bool in_use = false;
    RetiredList retired;
    typename Order::Queue queue;
    CacheSpares spares;
  };

  CacheStore(std::size_t capacity, CacheEntryOperations entries) : capacity_(capacity), entries_(entries) {
    if (capacity == 0) table_.hide(true);
    for (auto& oldest : oldest_) oldest.store(no_stamp, std::memory_order_relaxed);
  }

  CacheTable<Entry>& table() noexcept { return table_; }
  [[gnu::always_inline]] ReadGuard guard() const { return reclaimer_.guard(); }
  [[gnu::always_inline]] void touch(Entry& entry) noexcept { Order::touch(entry, clock_); }

  std::size_t size() const noexcept { return size_.load(std::memory_order_relaxed); }
  // Sequentially consistent, here and in `limit`, for the reason that `CacheTable` gives.
  std::size_t capacity() const noexcept { return capacity_.load(); }

  Shard& home_shard() noexcept { return shards_[cache_thread_number() % Order::shards]; }

  // Memory for an entry, or null.
  Retired* take_spare(Shard& home) noexcept { return home.spares.take(home.lock); }

  // Called before an entry is linked, so that admitting it cannot fail.
  void make_room(Shard& home) {
    const std::size_t entries = std::min(size() + 1, capacity());
    table_.make_room(entries);
    home.queue.make_room(entries, home.lock);
  }

  // Makes a linked entry ready, in a free place or in that of a victim, and wakes its waiters.
  void admit(Entry& entry, Shard& home) noexcept {
    bool has_batch = false;
    bool awaited = false;
    for (Backoff backoff;;) {
      Shard& donor = choose_donor(home);
      const TwoLocks locks(home, donor);
      if (place(entry, home, donor)) {
        awaited = entry.settle(CacheStage::ready);
        has_batch = home.retired.size() >= batch_size();
        break;
      }
      if (donor.queue.oldest() == no_stamp) backoff.pause();  // the only entries are on their way into other shards
    }
    if (awaited) wake_waiters();
    if (has_batch) recycle(home);
    if (size() > capacity()) trim();
  }

  // Waits until the entry is settled. Returns false at once if this thread is the entry's creator.
  bool await(Entry& entry) {
    if (entry.is_settled()) return true;
    if (entry.creator == std::this_thread::get_id()) return false;
    const auto is_settled = [&] { return entry.is_settled(); };
    if (spin_briefly(is_settled, spins_before_sleep)) return true;
    std::unique_lock lock(waiting_room_.mutex);
    entry.mark_awaited();
    waiting_room_.finished.wait(lock, is_settled);
    return true;
  }

  void wake_waiters() noexcept { waiting_room_.wake_all(); }

  // Takes the cache's reference to an entry that has been unlinked.
  void retire(Entry& entry, Shard& home) noexcept {
    std::unique_lock lock(home.lock);
    home.retired.push(&entry);
    const bool has_batch = home.retired.size() >= batch_size();
    lock.unlock();
    if (has_batch) recycle(home);
  }

  // Unlinks the entry that `matches`, and returns whether there was one. A pending one will not be admitted. A ready
  // one gives up its place at once, but stays in its queue until it comes up for eviction or enough have gathered.
  //
  // It takes every lock, or an eviction that is under way could take an entry for which there is now room.
  bool invalidate(std::uint64_t hash, auto&& matches) {
    RetiredList retired;
    {
      const AllLocks locks(shards_);
      const Entry* const entry = unlink_early(hash, matches);
      if (entry == nullptr) return false;
      // Unlike the unlocking before it this is sequentially consistent, so that all threads agree on when the key went.
      table_.lock(hash);
      if (entry->stage(std::memory_order_relaxed) != CacheStage::ready) return true;
      const std::size_t left = size_.fetch_sub(1, std::memory_order_relaxed) - 1;
      const std::size_t lingering = lingering_.fetch_add(1, std::memory_order_relaxed) + 1;
      if (lingering >= std::max(smallest_sweep, left / entries_per_lingering)) sweep(retired);
    }
    reclaimer_.reclaim(std::move(retired), disposer());
    return true;
  }

  // Sets the capacity. It takes every lock, so that once it has returned no eviction uses the earlier capacity.
  void limit(std::size_t capacity) noexcept {
    const AllLocks locks(shards_);
    if (capacity == 0) table_.hide(true);
    if (capacity_.exchange(capacity) == 0 && capacity != 0) table_.hide(false);
  }

  // Evicts the excess, and destroys all that has been evicted and is not in use.
  [[gnu::noinline]] void trim() noexcept {
    reclaimer_.reclaim(evict_excess(), disposer());
    reclaimer_.collect(disposer());
    free_spares();
  }

  // For the destructor: lets go of each entry that `may_destroy` approves, and leaks the others.
  template <class MayDestroy>
  void drain(MayDestroy&& may_destroy) noexcept {
    for (bool again = true; again;) {
      again = false;  // a destructor may have put something back
      limit(0);
      RetiredList all = evict_excess();
      reclaimer_.drain(all, [&](Retired* node) {
        again = true;
        if (may_destroy(static_cast<const Entry&>(*node))) disposer()(node);
      });
    }
    free_spares();
  }

 private:
  // A batch costs one process-wide barrier, but its values live on until it is full. Within these limits, all shards'
  // batches together are at most half of the capacity.
  static constexpr std::size_t smallest_batch = 16;
  static constexpr std::size_t largest_batch = 512;
  // How many generations younger than the oldest a thread's own victim may be. In a small cache it is 0.
  static constexpr std::uint64_t largest_slack = 16;
  static constexpr std::size_t capacity_per_slack = 32;
  static constexpr int spins_before_sleep = 64;
  // A sweep visits every entry, so it waits for this many that have been invalidated.
  static constexpr std::size_t smallest_sweep = checking_build ? 2 : smallest_batch;
  static constexpr std::size_t entries_per_lingering = 8;

  using Shards = std::array<Shard, Order::shards>;

  class TwoLocks {
   public:
    TwoLocks(Shard& one, Shard& other) noexcept : first_(std::min(&one, &other)->lock) {
      if (&one != &other) second_ = std::unique_lock(std::max(&one, &other)->lock);
    }

   private:
    std::lock_guard<SpinLock> first_;
    std::unique_lock<SpinLock> second_;
  };

  class AllLocks {
   public:
    explicit AllLocks(Shards& shards) noexcept : shards_(shards) {
      for (Shard& shard : shards_) shard.lock.lock();
    }
    AllLocks(const AllLocks&) = delete;
    AllLocks& operator=(const AllLocks&) = delete;
    ~AllLocks() {
      for (Shard& shard : shards_) shard.lock.unlock();
    }

   private:
    Shards& shards_;
  };

  std::size_t batch_size() const noexcept {
    if (checking_build) return 1;
    const std::size_t shards = std::max<std::size_t>(1, shards_in_use_.load(std::memory_order_relaxed));
    return std::clamp(capacity() >> std::bit_width(2 * shards - 1), smallest_batch, largest_batch);
  }

  // Drops the cache's reference to an entry.
  auto disposer() const noexcept {
    return [this](Retired* node) {
      if (Retired* spare = entries_.vacate(node)) entries_.free(spare);
    };
  }

  // Reclaims the shard's batch, and keeps the memory for its next misses.
  [[gnu::noinline]] void recycle(Shard& home) noexcept {
    const std::size_t most = batch_size();
    std::unique_lock lock(home.lock);
    RetiredList batch = home.retired.take_batch(most);
    lock.unlock();
    RetiredList spares;
    reclaimer_.reclaim(std::move(batch), [&](Retired* node) {
      Retired* const spare = entries_.vacate(node);
      if (spare == nullptr) return;
      if (reuses_entries && spares.size() < most) return spares.push(spare);
      entries_.free(spare);
    });
    home.spares.restock(std::move(spares), home.lock).dispose_all(entries_.free);
  }

  void free_spares() noexcept {
    for (Shard& shard : shards_) {
      while (Retired* spare = take_spare(shard)) entries_.free(spare);
    }
  }

  std::atomic<std::uint64_t>& oldest_of(const Shard& shard) noexcept {
    return oldest_[static_cast<std::size_t>(&shard - shards_.data())];
  }

  std::uint64_t slack() const noexcept {
    return std::min<std::uint64_t>(capacity() / capacity_per_slack, largest_slack);
  }

  // Small advances are not published, because a write here invalidates every reader's cache line.
  void publish_oldest(const Shard& shard) noexcept {
    const std::uint64_t oldest = shard.queue.oldest();
    const std::uint64_t published = oldest_of(shard).load(std::memory_order_relaxed);
    if (oldest < published || oldest - published > slack() / 2) {
      oldest_of(shard).store(oldest, std::memory_order_relaxed);
    }
  }

  // The shard with the oldest entries, or `preferred` if its own are within `margin` of them.
  Shard& oldest_shard(Shard& preferred, std::uint64_t margin) noexcept {
    Shard* chosen = &preferred;
    const std::uint64_t own = oldest_of(preferred).load(std::memory_order_relaxed);
    std::uint64_t to_beat = own - std::min(own, margin);
#pragma GCC unroll 8
    for (std::size_t index = 0; index < Order::shards; ++index) {
      const std::uint64_t oldest = oldest_[index].load(std::memory_order_relaxed);
      if (__builtin_expect_with_probability(oldest < to_beat, false, 0.99)) {
        to_beat = oldest;
        chosen = &shards_[index];
      }
    }
    return *chosen;
  }

  // The donor is the shard from which a victim is evicted if the cache is full.
  Shard& choose_donor(Shard& home) noexcept {
    if (size() < capacity()) return home;
    return oldest_shard(home, slack());
  }

  // Under the locks of both shards. False if the donor had no victim after all, or only one that had no place.
  bool place(Entry& entry, Shard& home, Shard& donor) noexcept {
    const std::size_t places = capacity();
    if (places == 0 || entry.invalidated) {
      remove(entry, home.retired);
      return true;
    }
    if (!take_free_place(places) && !evict(donor, home.retired)) return false;
    if (!std::exchange(home.in_use, true)) shards_in_use_.fetch_add(1, std::memory_order_relaxed);
    home.queue.admit(entry, clock_, places);
    if (home.queue.oldest() < oldest_of(home).load(std::memory_order_relaxed)) publish_oldest(home);
    return true;
  }

  bool take_free_place(std::size_t places) noexcept {
    for (std::size_t taken = size(); taken < places;) {
      if (size_.compare_exchange_weak(taken, taken + 1, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  bool evict(Shard& donor, RetiredList& retired) noexcept {
    auto* const victim = donor.queue.pop(clock_);
    publish_oldest(donor);
    if (victim == nullptr) return false;
    if (const auto* next = donor.queue.front()) prefetch_for_write(next);
    auto& entry = static_cast<Entry&>(*victim);
    remove(entry, retired);
    if (entry.invalidated) lingering_.fetch_sub(1, std::memory_order_relaxed);
    return !entry.invalidated;
  }

  void remove(Entry& entry, RetiredList& retired) noexcept {
    if (!entry.invalidated) table_.lock(entry.hash()).unlink(entry);
    retired.push(&entry);
  }

  // Under all locks. A creator that fails may take the entry away once its bucket is unlocked, but cannot retire it.
  const Entry* unlink_early(std::uint64_t hash, auto& matches) {
    auto bucket = table_.lock(hash);
    Entry* const entry = bucket.find(hash, matches);
    if (entry == nullptr) return nullptr;
    bucket.unlink(*entry);
    entry->invalidated = true;
    return entry;
  }

  // Under all locks.
  void sweep(RetiredList& retired) noexcept {
    if (lingering_.exchange(0, std::memory_order_relaxed) == 0) return;
    for (Shard& shard : shards_) {
      shard.queue.remove_if([&](auto& hook) {
        auto& entry = static_cast<Entry&>(hook);
        if (entry.invalidated) retired.push(&entry);
        return entry.invalidated;
      });
      oldest_of(shard).store(shard.queue.oldest(), std::memory_order_relaxed);
    }
  }

  // Returns the excess along with all that the shards had retired.
  RetiredList evict_excess() noexcept {
    RetiredList retired;
    const AllLocks locks(shards_);
    for (Shard& shard : shards_) retired.append(std::move(shard.retired));
    sweep(retired);
    std::size_t left = size();
    while (left > capacity()) {
      if (evict(oldest_shard(shards_.front(), 0), retired)) --left;
    }
    size_.store(left, std::memory_order_relaxed);
    return retired;
  }

  // What every hit reads.
  alignas(cache_line) CacheTable<Entry> table_;
  std::atomic<std::size_t> capacity_;
  Reclaimer reclaimer_;
  alignas(cache_line) CacheClock clock_{0};

  alignas(cache_line) std::atomic<std::size_t> size_{0};  // rises under any shard's lock, falls under all
  std::atomic<std::size_t> shards_in_use_{0};
  std::atomic<std::size_t> lingering_{0};  // invalidated entries that are still in queues
  const CacheEntryOperations entries_;
  // Each queue's `oldest`, for choosing a donor without locks.
  alignas(cache_line) std::array<std::atomic<std::uint64_t>, Order::shards> oldest_;
  Shards shards_;
  WaitingRoom waiting_room_;
};

}  // namespace stressprim::detail
