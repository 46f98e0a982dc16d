// Deferred destruction for structures whose readers take no lock: epochs, counted for each object on its own.
//
//   reader:  const ReadGuard guard = reclaimer_.guard();       // then load pointers with acquire
//   writer:  RetiredList batch;
//            { const std::lock_guard lock(mutex_);
//              unlink(node);
//              retired_.push(node);
//              batch = retired_.take_batch(64); }
//            reclaimer_.reclaim(std::move(batch), dispose);    // no lock held: destructors may use the object again
//   ~Owner:  reclaimer_.drain(retired_, dispose);
//
// A guard costs two plain stores to a line of the thread's own. It needs no fence, because the writer runs one
// process-wide barrier (1 to 7 us) for each batch. A guard holds back only what its own `Reclaimer` was given, so a
// node that moves to another object while it has readers needs a count of references, or a copy.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>
#include <variant>

#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/reclamation_domain.hpp>

namespace stressprim::detail {

// When nodes that a guard held back are destroyed: with a later batch, or as the last such guard is released.
enum class Collection { by_writers, by_last_reader };

// The base of whatever is retired. Readers never touch these fields, and they mean nothing outside a list.
struct Retired {
  Retired* next_retired = nullptr;
  std::uint64_t retired_epoch = 0;
};

// A queue of nodes that have been unlinked. Not synchronised; it never allocates, and destroys nothing by itself.
class RetiredList {
 public:
  RetiredList() = default;
  RetiredList(RetiredList&& other) noexcept { append(std::move(other)); }
  // Swaps, so that no node is lost.
  RetiredList& operator=(RetiredList&& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(last_, other.last_);
    std::swap(size_, other.size_);
    return *this;
  }

  bool empty() const noexcept { return size_ == 0; }
  std::size_t size() const noexcept { return size_; }

  void push(Retired* node) noexcept {
    *node = {};  // an epoch of 0 lets it leave with the node before it
    link(node, node, 1);
  }

  void append(RetiredList&& other) noexcept {
    if (!other.empty()) link(other.first_, other.last_, std::exchange(other.size_, 0));
  }

  // There must be one.
  Retired* pop() noexcept {
    --size_;
    return std::exchange(first_, first_->next_retired);
  }

  // Everything, once there are `batch_size` nodes (one in a checking build); until then nothing.
  [[nodiscard]] RetiredList take_batch(std::size_t batch_size) noexcept {
    return size_ >= (checking_build ? 1 : batch_size) ? std::move(*this) : RetiredList();
  }

  // Empties the list through `dispose(Retired*)`, which must not throw and may push more.
  template <class Dispose>
  void dispose_all(Dispose&& dispose) noexcept {
    while (!empty()) dispose(pop());
  }

 private:
  template <Collection>
  friend class BasicReclaimer;

  void link(Retired* first, Retired* last, std::size_t count) noexcept {
    (empty() ? first_ : last_->next_retired) = first;
    last_ = last;
    size_ += count;
  }

  // Only a batch's two ends are stamped, and stamps never fall along the list. The nodes between leave with the first.
  void append_stamped(RetiredList&& batch, std::uint64_t epoch) noexcept {
    batch.first_->retired_epoch = batch.last_->retired_epoch = empty() ? epoch : std::max(epoch, last_->retired_epoch);
    append(std::move(batch));
  }

  RetiredList take_before(std::uint64_t epoch) noexcept {
    if (!empty() && last_->retired_epoch < epoch) return std::move(*this);
    RetiredList taken;
    while (!empty() && first_->retired_epoch < epoch) taken.push(pop());
    return taken;
  }

  Retired* first_ = nullptr;  // the two ends mean nothing while the list is empty
  Retired* last_ = nullptr;
  std::size_t size_ = 0;
};

// While it lives, nothing that could be reached since it began is destroyed. Guards nest, end in any order, and may
// be moved to another thread and outlive the one that took them.
class ReadGuard {
 public:
  ReadGuard() = default;  // guards nothing
  ReadGuard(ReadGuard&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  ReadGuard& operator=(ReadGuard&& other) noexcept {
    GuardSlot* const taken = std::exchange(other.slot_, nullptr);
    reset();
    slot_ = taken;
    return *this;
  }
  [[gnu::always_inline]] ~ReadGuard() { reset(); }

  explicit operator bool() const noexcept { return slot_ != nullptr; }

  [[gnu::always_inline]] void reset() noexcept {
    if (slot_ != nullptr) std::exchange(slot_, nullptr)->clear();
  }

 private:
  template <Collection>
  friend class BasicReclaimer;
  explicit ReadGuard(GuardSlot& slot) noexcept : slot_(&slot) {}

  GuardSlot* slot_ = nullptr;
};

// One for each concurrent object. Any thread may call anything but `drain` at any time. `dispose(Retired*)` destroys a
// node; it runs with no lock held, may use the object again and must not throw.
template <Collection collection>
class BasicReclaimer {
  static constexpr bool readers_collect = collection == Collection::by_last_reader;

 public:
  // With more nodes than this held back, `reclaim` pauses to let a preempted reader run.
  static constexpr std::size_t backlog_limit = 8192;
  static constexpr std::chrono::microseconds pause{200};
  // A guard that holds nodes back for longer than this is being kept on purpose, and causes no more pauses.
  static constexpr std::chrono::milliseconds longest_stall{100};

  BasicReclaimer() : BasicReclaimer(Domain::local()) {}
  explicit BasicReclaimer(Domain& domain) noexcept : domain_(&domain) {}

  // Throws `std::bad_alloc` only if the thread needs a new record, as for its first guard.
  [[nodiscard, gnu::always_inline]] ReadGuard guard() const {
    // Acquire: pairs with the release in `admit`, so a guard of a later epoch cannot reach that batch.
    const std::uint64_t epoch = epoch_.load(std::memory_order_acquire);
    return ReadGuard(ThreadReader::announce(*domain_, epoch));
  }

  // Takes nodes whose unlinking happened before this call, and disposes of all, old or new, that no guard can reach.
  // An empty batch costs one branch. Call it with no lock held and, if possible, no guard.
  template <class Dispose>
  void reclaim(RetiredList&& batch, Dispose&& dispose) noexcept {
    if (batch.empty()) return;
    admit(std::move(batch));
    collect(dispose);
    if (should_pause()) std::this_thread::sleep_for(pause);
  }

  // Disposes of what earlier calls had to leave and no guard can reach now. It needs no barrier.
  template <class Dispose>
  void collect(Dispose&& dispose) noexcept {
    take_unreachable().dispose_all(dispose);
  }

  // Ends a live guard, and collects if nodes are waiting for that guard. Every guard must end so.
  template <class Dispose>
    requires readers_collect
  [[gnu::always_inline]] void release(ReadGuard& guard, Dispose&& dispose) noexcept {
    GuardSlot& slot = *guard.slot_;
    const std::uint64_t began = slot.epoch();
    guard.reset();
    // Given the barrier, or the handshake, either the reclaimer sees the slot free or this thread sees the new epoch.
    if (!domain_->has_process_barrier()) [[unlikely]] {
      ReaderRecord::of(slot).handshake();
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (epoch_.load(std::memory_order_relaxed) != began) [[unlikely]] {
      if (is_awaited(slot)) collect(dispose);
    }
  }

  // For the owner's destructor, when no guard is left: disposes of everything, here and in `unsent`, along with what
  // those destructors retire.
  template <class Dispose>
  void drain(RetiredList& unsent, Dispose&& dispose) noexcept {
    while (!unsent.empty() || !waiting_.empty()) {  // NOLINT(bugprone-use-after-move): moving empties it
      RetiredList all = std::move(waiting_);
      all.append(std::move(unsent));
      all.dispose_all(dispose);
    }
  }

  // How many nodes guards are holding back.
  std::size_t backlog() const noexcept {
    const std::lock_guard lock(mutex_);
    return waiting_.size();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Under the lock, which orders it after the epoch of every node in the list.
  EpochRange epochs() const noexcept { return {first_epoch(this), epoch_.load(std::memory_order_relaxed)}; }

  [[gnu::noinline]] void admit(RetiredList&& batch) noexcept {
    // Release: pairs with the acquire in `guard`.
    const std::uint64_t epoch = epoch_.fetch_add(1, std::memory_order_release);
    // Without a barrier nothing can be known of readers, so these nodes and all behind them stay until `drain`.
    const std::uint64_t stamp = domain_->barrier() ? epoch : no_reader;
    const std::lock_guard lock(mutex_);
    waiting_.append_stamped(std::move(batch), stamp);
  }

  // The scan is under the lock so that it follows the barrier of every node in the list.
  [[gnu::noinline]] RetiredList take_unreachable() noexcept {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return {};
    RetiredList unreachable;
    for (bool is_settled = false; !is_settled;) {
      const Domain::Guard oldest = domain_->oldest_guard(epochs());
      unreachable.append(waiting_.take_before(oldest.epoch));
      is_settled = waiting_.empty() || oldest.slot == nullptr || await(oldest);
    }
    if (!unreachable.empty()) {
      stalled_since_ = {};
      reach_rare_path("reclaimed_batches");
    }
    return unreachable;
  }

  // Only one of the guards that hold nodes back is asked to collect, and then picks the next. Otherwise each would scan
  // all records. Given the two handshakes, either this sees that the guard has ended, or that sees the request.
  bool await([[maybe_unused]] Domain::Guard guard) noexcept {
    if constexpr (readers_collect) {
      awaited_.store(guard.slot, std::memory_order_relaxed);
      ReaderRecord::of(*guard.slot).handshake();
      return guard.slot->epoch() == guard.epoch;
    }
    return true;
  }

  [[gnu::noinline]] bool is_awaited(GuardSlot& cleared) noexcept {
    ReaderRecord::of(cleared).handshake();
    return awaited_.load(std::memory_order_relaxed) == &cleared;
  }

  [[gnu::noinline]] bool should_pause() noexcept {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() <= backlog_limit || ThreadReader::current().is_reading(epochs())) return false;
    const Clock::time_point now = Clock::now();
    if (stalled_since_ == Clock::time_point{}) stalled_since_ = now;
    return now - stalled_since_ < longest_stall;
  }

  Domain* const domain_;
  std::atomic<std::uint64_t> epoch_{first_epoch(this)};
  // Where readers collect it is often taken, and so is kept off the line that they all read.
  alignas(readers_collect ? cache_line : alignof(std::mutex)) mutable std::mutex mutex_;
  RetiredList waiting_;  // past their barrier, oldest first
  Clock::time_point stalled_since_;
  [[no_unique_address]] std::conditional_t<readers_collect, std::atomic<const GuardSlot*>, std::monostate> awaited_{};
};

using Reclaimer = BasicReclaimer<Collection::by_writers>;

}  // namespace stressprim::detail
