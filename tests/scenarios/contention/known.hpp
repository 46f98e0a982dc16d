// Classes whose transfers can be worked out by hand. Each has one operation, for a thread with a number below 256.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <vector>

namespace known {

inline constexpr auto relaxed = std::memory_order_relaxed;

struct Shared {
  void call(int) { count.fetch_add(1, relaxed); }
  std::atomic<long> count = 0;
};

template <std::size_t Alignment>
struct alignas(64) PerThread {
  void call(int thread) { slots[static_cast<std::size_t>(thread)].count.fetch_add(1, relaxed); }

  struct alignas(Alignment) Slot {
    std::atomic<long> count = 0;
  };
  std::array<Slot, 256> slots;
};
using Neighbours = PerThread<8>;
using Padded = PerThread<64>;

// Only thread 0 writes, and the others read what lies beside that.
struct alignas(64) TwoFields {
  void call(int thread) {
    if (thread == 0) {
      hits.fetch_add(1, relaxed);
    } else if (limit != 7) {
      __builtin_trap();
    }
  }
  std::atomic<long> hits = 0;
  volatile long limit = 7;
};

struct ReadOnly {
  void call(int thread) {
    if (std::accumulate(table.begin() + thread, table.begin() + thread + 16, 0L) != 16) __builtin_trap();
  }
  std::vector<long> table = std::vector<long>(4096, 1);
};

struct SpinLock {
  void lock() {
    while (held.exchange(true, std::memory_order_acquire)) {
      while (held.load(relaxed)) continue;
    }
  }
  void unlock() { held.store(false, std::memory_order_release); }
  std::atomic<bool> held = false;
};

template <class Lock>
struct Locked {
  void call(int) {
    const std::lock_guard guard(lock);
    for (volatile long& word : words) word = word + 1;
  }
  alignas(64) Lock lock;
  alignas(64) std::array<long, 8> words{};
};

// `Settings` is in reach of the access and fits the block of counts, which it has nothing to do with.
struct Decoy {
  struct Settings {
    long step = 1;
    long limit = 0;
  };
  struct Tally {
    std::atomic<long> total = 0;
    long unused = 0;
  };
  [[gnu::noinline]] static void add(std::atomic<long>& count, Tally& tally, const Settings& settings) {
    count.fetch_add(settings.step, relaxed);
    tally.total.fetch_add(1, relaxed);
  }
  void call(int) { add(counts[32], tallies[16], settings); }

  Settings settings;
  std::vector<std::atomic<long>> counts = std::vector<std::atomic<long>>(64);
  std::vector<Tally> tallies = std::vector<Tally>(40);
};

struct SharedReaders {
  void call(int) { const std::shared_lock guard(lock); }
  std::shared_mutex lock;
};

}  // namespace known
