// One shard's hash table: open addressing over buckets of one cache line, with entries never moved or removed.
//
// A bucket's first word holds a byte of each entry's hash, so one load and a little arithmetic find the right slot with
// no branch that depends on where it is (as in Abseil's Swiss tables and folly's F14). Storing that word publishes an
// entry.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/core/detail/interner_array.hpp>
#include <stressprim/core/detail/interner_types.hpp>
#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail::interning {

// An entry's hash. From the top bit down it holds the shard, the tag, the bucket, and then the type's exact number, so
// entries of equal fingerprint are of one type.
using Fingerprint = std::uint64_t;
inline constexpr Fingerprint no_fingerprint = 0;
inline constexpr unsigned shard_bits = checking_build ? 1 : 5;
inline constexpr std::size_t shard_count = std::size_t{1} << shard_bits;

// Spreads even a hash that is the identity.
[[gnu::always_inline]] inline Fingerprint fingerprint_of(TypeCode type, std::uint64_t hash) noexcept {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ type) * golden_ratio;
  const std::uint64_t mixed = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  return (mixed & ~type_number_mask) | (type & type_number_mask);
}

inline std::size_t shard_of(Fingerprint fingerprint) noexcept { return fingerprint >> (64 - shard_bits); }

// What precedes each object.
struct Header {
  Fingerprint fingerprint = no_fingerprint;
};

class Table {
 public:
  // Any thread; takes no lock. `matches` is called only for entries with this fingerprint.
  template <class Matches>
  [[nodiscard, gnu::always_inline]] const Header* find(Fingerprint fingerprint, Matches matches) const {
    const auto buckets = buckets_.read();
    for (std::size_t index = home(fingerprint), step = 1;; index += step++) {
      const Bucket& bucket = buckets.wrapped(index);
      // Pairs with the release in `place`.
      const std::uint64_t tags = bucket.tags.load(std::memory_order_acquire);
      for (unsigned hits = equal_bytes(tags, tag_of(fingerprint)); hits != 0; hits &= hits - 1) {
        const Header* entry = bucket.entries[static_cast<unsigned>(std::countr_zero(hits))];
        if (entry->fingerprint == fingerprint && matches(*entry)) [[likely]] {
          return entry;
        }
      }
      if (used(tags) < bucket_slots) return nullptr;
    }
  }

  // Any thread, before it inserts.
  void prefetch_bucket(Fingerprint fingerprint) const noexcept {
    if constexpr (!checking_build) prefetch_for_write(&buckets_.read().wrapped(home(fingerprint)));
  }

  // The shard's writer only. Makes room for `count` entries in all, at most one more than there was room for.
  void reserve(std::size_t count) {
    const std::size_t size = buckets_.write().size();
    if (size < first_size || count > size * entries_per_bucket) [[unlikely]] {
      grow(size < first_size ? first_size : 2 * size);
    }
  }

  // The shard's writer only, after `reserve`.
  void insert(const Header* entry) noexcept { place(buckets_.write(), entry); }

 private:
  static constexpr unsigned tag_bits = 8;
  static constexpr unsigned count_shift = 64 - tag_bits;
  static constexpr std::uint64_t occupied = 0x80;
  static constexpr std::size_t bucket_slots = checking_build ? 2 : 7;
  static constexpr std::size_t entries_per_bucket = checking_build ? 1 : 4;  // on average, at most
  static constexpr std::size_t first_size = checking_build ? 2 : 4;

  struct Bucket {
    std::atomic<std::uint64_t> tags{0};  // a byte for each slot in use; the top byte counts them
    const Header* entries[bucket_slots]{};
  };

  static std::size_t home(Fingerprint fingerprint) noexcept { return fingerprint >> type_number_bits; }
  static std::size_t used(std::uint64_t tags) noexcept { return tags >> count_shift; }

  static std::uint8_t tag_of(Fingerprint fingerprint) noexcept {
    return static_cast<std::uint8_t>(fingerprint >> (64 - shard_bits - (tag_bits - 1)) | occupied);
  }

  static void place(ArrayView<Bucket> buckets, const Header* entry) noexcept {
    for (std::size_t index = home(entry->fingerprint), step = 1;; index += step++) {
      Bucket& bucket = buckets.wrapped(index);
      const std::uint64_t tags = bucket.tags.load(std::memory_order_relaxed);
      const std::size_t slot = used(tags);
      if (slot == bucket_slots) continue;
      bucket.entries[slot] = entry;
      const std::uint64_t added = std::uint64_t{tag_of(entry->fingerprint)} << (slot * tag_bits) | std::uint64_t{1}
                                                                                                       << count_shift;
      // Pairs with the acquire in `find`.
      bucket.tags.store(tags + added, std::memory_order_release);
      return;
    }
  }

  [[gnu::noinline]] void grow(std::size_t size) {
    if (size > first_size) reach_rare_path("growths");
    buckets_.grow(size, [](ArrayView<Bucket> from, ArrayView<Bucket> to) {
      constexpr std::size_t lookahead = 4;
      for (std::size_t index = 0; index < from.size(); ++index) {
        for (const Header* later : from.wrapped(index + lookahead).entries) __builtin_prefetch(later);
        const Bucket& bucket = from.wrapped(index);
        const std::size_t count = used(bucket.tags.load(std::memory_order_relaxed));
        for (std::size_t slot = 0; slot < count; ++slot) place(to, bucket.entries[slot]);
      }
    });
  }

  GrowingArray<Bucket> buckets_;
};

}  // namespace stressprim::detail::interning
