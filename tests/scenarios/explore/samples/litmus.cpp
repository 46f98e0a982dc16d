#include <atomic>
#include <cstdint>

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sample.hpp"

extern "C" [[gnu::visibility("default")]] samples::Library* sample_library() { return &samples::library; }

namespace samples::litmus {

using Order = std::memory_order;
constexpr Order relaxed = Order::relaxed;
constexpr Order acquire = Order::acquire;
constexpr Order release = Order::release;
constexpr Order acq_rel = Order::acq_rel;
constexpr Order seq_cst = Order::seq_cst;

std::atomic<int> x;
std::atomic<int> y;
int plain;
auto& seen = library.seen;

template <Order store, Order release_fence, Order load, Order acquire_fence>
Add message_passing(std::string_view name) {
  return {name,
          {[] {
             x.store(1, relaxed);
             std::atomic_thread_fence(release_fence);
             y.store(1, store);
           },
           [] {
             seen[0] = y.load(load);
             std::atomic_thread_fence(acquire_fence);
             seen[1] = x.load(relaxed);
           }}};
}

template <Order store, Order load>
Add publication(std::string_view name) {
  return {name,
          {[] {
             plain = 1;
             y.store(1, store);
           },
           [] { seen[0] = y.load(load) == 1 ? plain : 0; }}};
}

template <Order store, Order fence, Order load>
void store_then_load(std::atomic<int>& mine, std::atomic<int>& other, int& result) {
  mine.store(1, store);
  std::atomic_thread_fence(fence);
  result = other.load(load);
}

template <Order store, Order fence, Order load, Order second_fence = fence>
Add store_buffering(std::string_view name) {
  return {name,
          {[] { store_then_load<store, fence, load>(x, y, seen[0]); },
           [] { store_then_load<store, second_fence, load>(y, x, seen[1]); }}};
}

// The flag reaches 2 through a second thread: by an addition, or by a plain store after a load.
template <bool modifies>
Add release_sequence(std::string_view name) {
  return {name,
          {[] {
             x.store(1, relaxed);
             y.store(1, release);
           },
           [] {
             if (y.load(relaxed) != 1) return;
             modifies ? static_cast<void>(y.fetch_add(1, relaxed)) : y.store(2, relaxed);
           },
           [] { seen[0] = y.load(acquire) == 2 ? x.load(relaxed) : 9; }}};
}

template <Order store, Order load>
Add independent_reads(std::string_view name) {
  return {
      name,
      {[] { x.store(1, store); }, [] { y.store(1, store); }, [] { seen[0] = x.load(load) == 1 && y.load(load) == 0; },
       [] { seen[1] = y.load(load) == 1 && x.load(load) == 0; }}};
}

// The outcome is the value that each is left with.
template <Order order>
Add opposite_writes(std::string_view name) {
  return {name,
          {[] {
             library.finish = [] { seen = {x.load(), y.load(), -1, -1}; };
             x.store(1, order);
             y.store(2, order);
           },
           [] {
             y.store(1, order);
             x.store(2, order);
           }}};
}

alignas(8) char wide[8];
__uint128_t widest;

const Add all[] = {
    message_passing<relaxed, relaxed, relaxed, relaxed>("mp_relaxed"),
    message_passing<release, relaxed, relaxed, relaxed>("mp_release_only"),
    message_passing<relaxed, relaxed, acquire, relaxed>("mp_acquire_only"),
    message_passing<release, relaxed, acquire, relaxed>("mp_release_acquire"),
    message_passing<relaxed, release, relaxed, acquire>("mp_fences"),
    message_passing<relaxed, release, relaxed, relaxed>("mp_one_fence"),
    publication<release, acquire>("publish"),
    publication<relaxed, acquire>("publish_without_release"),
    publication<release, relaxed>("publish_without_acquire"),
    store_buffering<relaxed, relaxed, relaxed>("sb_relaxed"),
    store_buffering<release, acq_rel, acquire>("sb_acq_rel"),
    store_buffering<seq_cst, relaxed, seq_cst>("sb_seq_cst"),
    store_buffering<seq_cst, relaxed, acquire>("sb_acquire_loads"),
    store_buffering<relaxed, seq_cst, relaxed>("sb_fences"),
    store_buffering<relaxed, seq_cst, relaxed, relaxed>("sb_one_fence"),
    {"mp_seq_cst_data",
     {[] { x.store(1), y.store(1, relaxed); }, [] { seen[0] = y.load(relaxed), seen[1] = x.load(); }}},
    {"sb_own_store_read_back",
     {[] { x.store(1, relaxed), x.load(), seen[0] = y.load(); },
      [] { y.store(1, relaxed), y.load(), seen[1] = x.load(); }}},
    {"sb_fence_and_seq_cst",
     {[] { store_then_load<relaxed, seq_cst, relaxed>(x, y, seen[0]); },
      [] { store_then_load<seq_cst, relaxed, seq_cst>(y, x, seen[1]); }}},
    {"sb_membarrier",
     {[] { store_then_load<relaxed, relaxed, relaxed>(x, y, seen[0]); },
      [] {
        y.store(1, relaxed);
        ::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
        seen[1] = x.load(relaxed);
      }}},
    {"sb_asymmetric_fences",
     {[] {
        x.store(1, relaxed);
        std::atomic_signal_fence(seq_cst);
        seen[0] = y.load(relaxed);
      },
      [] {
        y.store(1, relaxed);
        ::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
        seen[1] = x.load(relaxed);
      }}},
    {"coherence",
     {[] {
        x.store(1, relaxed);
        x.store(2, relaxed);
      },
      [] {
        seen[0] = x.load(relaxed);
        seen[1] = x.load(relaxed);
      }}},
    {"coherence_through_another_reader",
     {[] { x.store(1, relaxed); },
      [] {
        if (x.load(relaxed) == 1) y.store(1, release);
      },
      [] { seen[0] = y.load(acquire) == 1 ? x.load(relaxed) : 9; }}},
    release_sequence<true>("release_sequence"),
    release_sequence<false>("release_sequence_broken"),
    independent_reads<release, acquire>("iriw_acquire"),
    independent_reads<seq_cst, seq_cst>("iriw_seq_cst"),
    opposite_writes<release>("two_plus_two_writes"),
    opposite_writes<seq_cst>("two_plus_two_seq_cst"),
    {"stale_failed_exchange",
     {[] {
        x.store(1, relaxed);
        y.store(1, relaxed);
      },
      [] {
        int found = 5;
        if (y.load(relaxed) == 1) x.compare_exchange_strong(found, 6, relaxed);
        seen[0] = found == 5 ? 9 : found;
      }}},
    {"additions", {[] { seen[0] = x.fetch_add(1, relaxed); }, [] { seen[1] = x.fetch_add(1, relaxed); }}},
    {"exchanges",
     {[] {
        int expected = 0;
        seen[0] = x.compare_exchange_strong(expected, 1) ? 0 : expected;
      },
      [] {
        int expected = 0;
        seen[1] = x.compare_exchange_strong(expected, 2) ? 0 : expected;
      }}},
    {"sixteen_bytes",
     {[] { std::atomic_ref(widest).store(__uint128_t{1} << 64 | 1, relaxed); },
      [] {
        const __uint128_t halves = std::atomic_ref(widest).load(relaxed);
        seen[0] = static_cast<int>(halves >> 64);
        seen[1] = static_cast<int>(halves);
      }}},
    {"mixed_sizes",
     {[] {
        plain = 1;
        __atomic_store_n(reinterpret_cast<std::uint32_t*>(&wide) + 1, 1, __ATOMIC_RELEASE);
      },
      [] { seen[0] = __atomic_load_n(reinterpret_cast<std::uint64_t*>(&wide), __ATOMIC_ACQUIRE) != 0 ? plain : 0; }}},
};

}  // namespace samples::litmus
