// A bounded cache that creates each missing value once, however many threads ask for it at the same time.
//
//   stressprim::Cache<std::string, Kernel> kernels(256);
//   auto kernel = kernels.get_or_create(name, [&] { return compile(name); });
//   if (kernel) (*kernel)->launch(); else report(kernel.error());
//
// Use it for values that are costly to make and do not change once made. It counts entries, not bytes, and has no
// expiry. An evicted value is destroyed in a later batch, so do not use it where eviction must release something at
// once.
//
// Design: a hash table that readers walk under an epoch guard. A missing key gets a pending entry, on which later
// callers wait; only a creation that succeeds evicts. Hits stamp their entry with the current generation, and eviction
// takes from the oldest, out of queues that are sharded by thread.
//
// Costs: a hit takes no lock, and writes to shared memory only if it is the entry's first in a generation (at most a
// 224th of the capacity in insertions). A miss takes four short locks that are seldom contended and, in a full cache,
// reuses the memory of an evicted entry. Both are O(1), amortised. An entry takes 64 bytes, its key and its value (at
// least 48), and 64 to 128 bytes of table.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <stressprim/core/detail/cache_adaptive_order.hpp>
#include <stressprim/core/detail/cache_entry.hpp>
#include <stressprim/core/detail/cache_generation_order.hpp>
#include <stressprim/core/detail/cache_recency_order.hpp>
#include <stressprim/core/detail/cache_store.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim {

// Evicts in the order of last use, give or take a small share of the capacity.
struct NearlyLru : detail::GenerationOrder {};
// Evicts in exactly that order when calls do not overlap. Every hit writes to one counter, and a miss is O(log n).
struct ExactLru : detail::RecencyOrder {};
// Keeps what is used again soonest, so that scans and loops do not flush the cache. Hits cost what `NearlyLru`'s do,
// but all misses take one lock.
struct Adaptive : detail::AdaptiveOrder {};

// Any thread may call any method at any time. Creators and the destructors of keys and values run with no lock held,
// and may use the cache. `Equal` must not. Two creators that wait for each other's keys deadlock.
template <class Key, class Value, class Order = NearlyLru, class Hash = std::hash<Key>,
          class Equal = std::equal_to<Key>>
class Cache {
  using Entry = detail::CacheEntry<Key, Value, typename Order::Hook>;
  using Store = detail::CacheStore<Order>;
  using Node = typename Store::Entry;
  using Shard = typename Store::Shard;
  using Stage = detail::CacheStage;

 public:
  // Both have `*`, `->` and a test for being empty, and keep their value alive through eviction. Hold a guard only
  // briefly; to keep the value, take `guard.handle()`.
  using Guard = detail::CacheGuard<Entry>;
  using Handle = detail::CacheHandle<Entry>;

  static constexpr std::ptrdiff_t default_capacity = 1024;

  // None of these may throw or use the cache.
  struct Hooks {
    // Points the stored key into the new value, so that a key may borrow its caller's memory during the call. It must
    // leave the key equal to what it was. It runs after a creation succeeds, and no lookup sees it half done.
    std::function<void(Key&, const Value&)> rebind_key;
    // Asked once, by the destructor. If it says yes, only entries whose keys are `safe_to_destroy` are destroyed, and
    // the rest are leaked: at exit, the library that they belong to may be gone.
    std::function<bool()> is_shutting_down;
    std::function<bool(const Key&)> safe_to_destroy;
  };

  // Throws `std::invalid_argument` for a negative capacity.
  explicit Cache(std::ptrdiff_t capacity = default_capacity, Hooks hooks = {}, Hash hash = {}, Equal equal = {})
      : store_(capacity < 0 ? throw std::invalid_argument(negative_capacity) : static_cast<std::size_t>(capacity),
               {&Entry::vacate, &Entry::free}),
        hash_(std::move(hash)),
        equal_(std::move(equal)),
        hooks_(std::move(hooks)) {}

  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  // No call may be running and no guard alive. A value that has handles is destroyed with the last of them.
  ~Cache() {
    const bool shutting_down = hooks_.is_shutting_down && hooks_.is_shutting_down();
    store_.drain([&](const Node& node) {
      if (!shutting_down || node.stage(std::memory_order_relaxed) == Stage::failed) return true;
      return hooks_.safe_to_destroy && hooks_.safe_to_destroy(static_cast<const Entry&>(node).key);
    });
  }

  // The key's value, from `create()` or `create(key)` if it has none. That returns a `Value` or an `Expected<Value>`.
  // Callers that arrive meanwhile wait, and share the value, the error or the exception. A failure of any kind, from
  // allocation too, leaves the cache as it was, though an rvalue key may have been moved from. A creator that asks for
  // its own key gets `ErrorCode::recursive`. At capacity 0 every call creates.
  template <class Create>
  [[nodiscard, gnu::always_inline]] Expected<Guard> get_or_create(const Key& key, Create&& create) {
    return find_or_create(key, create);
  }

  template <class Create>
  [[nodiscard, gnu::always_inline]] Expected<Guard> get_or_create(Key&& key, Create&& create) {
    return find_or_create(std::move(key), create);
  }

  // The key's value, which counts as a use, or an empty guard. It waits for a creation in another thread, and is empty
  // if that fails. An exception changes nothing.
  [[nodiscard, gnu::always_inline]] Guard get(const Key& key) {
    const std::uint64_t hash = hash_of(key);
    {
      detail::ReadGuard reading = store_.guard();
      if (Entry* entry = use_ready(hash, key)) return Guard(entry, std::move(reading));
      if (!store_.table().may_hold(hash)) return {};
    }
    return get_slowly(hash, key);
  }

  // Drops the key's value, and returns whether it had one, ready or pending. A creation that has begun still gives its
  // result to its caller and to those who already wait, but is not kept; the next caller starts another. It holds up
  // all misses for a moment.
  bool invalidate(const Key& key) {
    const std::uint64_t hash = hash_of(key);
    // Under the lock, so that a creation which this does not find sees whatever the caller changed before.
    if (store_.table().lock(hash).find(hash, matching(key)) == nullptr) return false;
    return store_.invalidate(hash, matching(key));
  }

  // Entries that are ready; pending ones take no place.
  std::size_t size() const noexcept { return store_.size(); }
  std::size_t capacity() const noexcept { return store_.capacity(); }

  // Evicts the excess, and destroys every evicted value that is not in use. A negative capacity is an error.
  Expected<void> set_capacity(std::ptrdiff_t capacity) {
    Expected<void> result = set_capacity_lazily(capacity);
    if (result) store_.trim();
    return result;
  }

  // The same, but the excess stays until the next creation succeeds.
  Expected<void> set_capacity_lazily(std::ptrdiff_t capacity) {
    if (capacity < 0) return failure(ErrorCode::invalid_argument, negative_capacity);
    store_.limit(static_cast<std::size_t>(capacity));
    return {};
  }

 private:
  static constexpr const char* negative_capacity = "a cache's capacity cannot be negative";

  std::uint64_t hash_of(const Key& key) const { return detail::CacheTable<Node>::spread(hash_(key)); }

  auto matching(const Key& key) const {
    return [this, &key](const Node& node) { return equal_(static_cast<const Entry&>(node).key, key); };
  }

  [[gnu::always_inline]] Entry* use_ready(std::uint64_t hash, const Key& key) {
    auto* const entry = static_cast<Entry*>(store_.table().find_ready(hash, matching(key)));
    if (entry != nullptr) store_.touch(*entry);
    return entry;
  }

  template <class K, class Create>
  [[gnu::always_inline]] Expected<Guard> find_or_create(K&& key, Create& create) {
    const std::uint64_t hash = hash_of(key);
    {
      detail::ReadGuard reading = store_.guard();
      if (Entry* entry = use_ready(hash, key)) [[likely]] {
        return Expected<Guard>(tl::in_place, entry, std::move(reading));
      }
    }
    // Returned directly, the result would escape into the call, and a hit too would have to build it in memory.
    Expected<Guard> slow = create_or_wait(hash, std::forward<K>(key), create);
    if (!slow) return tl::unexpected(std::move(slow.error()));
    return Expected<Guard>(tl::in_place, std::move(*slow));
  }

  // From here on a call holds references and no epoch guard, so a slow creator holds nothing back.
  template <class K, class Create>
  [[gnu::noinline]] Expected<Guard> create_or_wait(std::uint64_t hash, K&& key, Create& create) {
    store_.table().prefetch(hash);
    Shard& home = store_.home_shard();
    Entry* const entry = Entry::make(store_.take_spare(home), hash, std::forward<K>(key));
    Guard result(entry);
    const bool is_shared = store_.capacity() != 0;  // or else the entry is this call's alone
    if (Entry* rival = is_shared ? claim(*entry, home) : nullptr) return share(*rival);
    Expected<void> built = [&]() __attribute__((always_inline)) {
      try {
        return build(*entry, create);
      } catch (...) {
        if (is_shared) abandon(*entry, home, {.exception = std::current_exception()});
        throw;
      }
    }();
    if (!built) {
      if (!is_shared) return tl::unexpected(std::move(built.error()));
      abandon(*entry, home, {.error = std::move(built.error())});
      return tl::unexpected(entry->failure.error);
    }
    if (is_shared) {
      publish(*entry, home);
    } else {
      entry->settle(Stage::ready);
      if (store_.size() != 0) store_.trim();  // what `set_capacity_lazily` left
    }
    return result;
  }

  // Links the entry, unless its key has one already: that is returned, with a reference.
  Entry* claim(Entry& entry, Shard& home) {
    store_.make_room(home);
    auto bucket = store_.table().lock(entry.hash());
    auto* const rival = static_cast<Entry*>(bucket.find(entry.hash(), matching(entry.key)));
    if (rival != nullptr) {
      rival->retain();
    } else {
      entry.references.store(2, std::memory_order_relaxed);  // the caller's and the cache's
      bucket.link(entry);
    }
    return rival;
  }

  template <class Create>
  [[gnu::always_inline]] static Expected<void> build(Entry& entry, Create& create) {
    const auto run = [&]() -> decltype(auto) {
      if constexpr (std::invocable<Create&>) {
        return create();
      } else {
        return create(std::as_const(entry.key));
      }
    };
    void* const place = std::addressof(entry.value);
    if constexpr (std::same_as<std::remove_cvref_t<decltype(run())>, Expected<Value>>) {
      Expected<Value> made = run();
      if (!made) return tl::unexpected(std::move(made.error()));
      ::new (place) Value(std::move(*made));
    } else {
      ::new (place) Value(run());
    }
    return {};
  }

  void publish(Entry& entry, Shard& home) noexcept {
    if (hooks_.rebind_key) {
      const auto bucket = store_.table().lock(entry.hash());
      hooks_.rebind_key(entry.key, entry.value);
    }
    store_.admit(entry, home);
  }

  [[gnu::cold]] void abandon(Entry& entry, Shard& home, detail::CacheFailure&& why) noexcept {
    if (auto bucket = store_.table().lock(entry.hash()); !entry.invalidated) bucket.unlink(entry);
    std::construct_at(&entry.failure, std::move(why));
    if (entry.settle(Stage::failed)) store_.wake_waiters();
    std::destroy_at(std::addressof(entry.key));
    store_.retire(entry, home);
  }

  // Takes over a reference to another call's entry.
  Expected<Guard> share(Entry& entry) {
    Guard result(&entry);
    if (!store_.await(entry)) return failure(ErrorCode::recursive, "a creator asked the cache for its own key");
    if (entry.stage(std::memory_order_relaxed) == Stage::failed) {
      if (entry.failure.exception) std::rethrow_exception(entry.failure.exception);
      return tl::unexpected(entry.failure.error);
    }
    store_.touch(entry);
    return result;
  }

  [[gnu::noinline]] Guard get_slowly(std::uint64_t hash, const Key& key) {
    if (store_.capacity() == 0) return {};
    Entry* entry = nullptr;
    {
      const auto bucket = store_.table().lock(hash);
      entry = static_cast<Entry*>(bucket.find(hash, matching(key)));
      if (entry == nullptr) return {};
      entry->retain();
    }
    Guard result(entry);
    if (!store_.await(*entry) || entry->stage(std::memory_order_relaxed) == Stage::failed) return {};
    store_.touch(*entry);
    return result;
  }

  Store store_;
  [[no_unique_address]] Hash hash_;
  [[no_unique_address]] Equal equal_;
  const Hooks hooks_;
};

}  // namespace stressprim
