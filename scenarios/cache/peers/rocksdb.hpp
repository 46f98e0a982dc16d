// RocksDB's block caches. A miss is a lookup, a creation and an insertion, so there is no single flight.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <rocksdb/cache.h>
#include <rocksdb/version.h>
#if ROCKSDB_MAJOR >= 8
#include <rocksdb/advanced_cache.h>
#endif

namespace stressprim::cache {

// Each entry is charged 1 and its metadata nothing, so that the capacity counts entries.
inline std::shared_ptr<rocksdb::Cache> make_hyperclock(std::size_t capacity) {
  // Its table cannot be sized for no entries, and a capacity of 0 is set afterwards.
  rocksdb::HyperClockCacheOptions options(std::max<std::size_t>(capacity, 1), /*estimated_entry_charge=*/1);
  options.metadata_charge_policy = rocksdb::kDontChargeCacheMetadata;
  auto cache = options.MakeSharedCache();
  cache->SetCapacity(capacity);
  return cache;
}

// Its default number of shards assumes a capacity in bytes, and would put every entry under one mutex.
inline std::shared_ptr<rocksdb::Cache> make_sharded_lru(std::size_t capacity) {
  constexpr std::size_t least_per_shard = 128;
  constexpr std::size_t most_shards = 64;
  rocksdb::LRUCacheOptions options;
  options.capacity = capacity;
  options.num_shard_bits =
      std::countr_zero(std::bit_floor(std::clamp<std::size_t>(capacity / least_per_shard, 1, most_shards)));
  options.high_pri_pool_ratio = 0;
  options.metadata_charge_policy = rocksdb::kDontChargeCacheMetadata;
  return rocksdb::NewLRUCache(options);
}

template <class Key, class Value, std::shared_ptr<rocksdb::Cache> (*Make)(std::size_t)>
class RocksDbCache {
 public:
  static constexpr bool independent_creation = true;
  static constexpr bool nested_creation = true;
  static constexpr std::size_t max_key_bytes = 16;

  explicit RocksDbCache(std::size_t capacity) : cache_(Make(capacity)) {}

  bool get_or_create(const Key& key, auto&& create, auto&& read) {
    if (get(key, read)) return true;
    std::optional<Value> value = create();
    if (!value) return false;
    // Read first: an insertion that asks for no handle saves the cache a reference and its release.
    read(*value);
    const rocksdb::Status status = insert(BlockKey(key).slice(), new Value(std::move(*value)));
    if (!status.ok()) throw std::runtime_error(status.ToString());
    return true;
  }

  bool get(const Key& key, auto&& read) {
    const auto release = [this](rocksdb::Cache::Handle* handle) { cache_->Release(handle); };
    const std::unique_ptr<rocksdb::Cache::Handle, decltype(release)> handle(cache_->Lookup(BlockKey(key).slice()),
                                                                            release);
    if (handle) read(*static_cast<const Value*>(cache_->Value(handle.get())));
    return handle != nullptr;
  }

  void set_capacity(std::size_t capacity) { cache_->SetCapacity(capacity); }

 private:
  // Padded with zeros to the one length that HyperClockCache takes.
  struct BlockKey {
    explicit BlockKey(std::uint64_t key) { std::memcpy(bytes.data(), &key, sizeof key); }
    explicit BlockKey(const std::string& key) { key.copy(bytes.data(), bytes.size()); }
    rocksdb::Slice slice() const { return {bytes.data(), bytes.size()}; }

    std::array<char, max_key_bytes> bytes{};
  };

#if ROCKSDB_MAJOR >= 8
  static inline const rocksdb::Cache::CacheItemHelper helper{
      rocksdb::CacheEntryRole::kMisc, [](void* held, rocksdb::MemoryAllocator*) { delete static_cast<Value*>(held); }};

  rocksdb::Status insert(const rocksdb::Slice& key, Value* value) { return cache_->Insert(key, value, &helper, 1); }
#else
  rocksdb::Status insert(const rocksdb::Slice& key, Value* value) {
    return cache_->Insert(key, value, 1, [](const rocksdb::Slice&, void* held) { delete static_cast<Value*>(held); });
  }
#endif

  std::shared_ptr<rocksdb::Cache> cache_;
};

template <class Key, class Value>
using HyperClockAdapter = RocksDbCache<Key, Value, make_hyperclock>;

template <class Key, class Value>
using RocksDbLruAdapter = RocksDbCache<Key, Value, make_sharded_lru>;

}  // namespace stressprim::cache
