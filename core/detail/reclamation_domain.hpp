// The readers' half of reclamation: the slots in which live guards announce their epochs, and how a thread finds one.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <new>
#include <utility>

#include <stressprim/core/detail/platform.hpp>
#include <stressprim/core/detail/thread_table.hpp>

namespace stressprim::detail {

class Domain;

inline constexpr std::uint64_t no_reader = std::numeric_limits<std::uint64_t>::max();

// Each object counts its epochs from a number of its own, never 0, so that an epoch identifies its object. Two objects'
// ranges overlap with a chance of about their length in 2^63, and the only harm would be a late destruction.
inline std::uint64_t first_epoch(const void* object) noexcept {
  return (reinterpret_cast<std::uintptr_t>(object) * golden_ratio) >> 1;
}

// The epochs that one object has had.
struct EpochRange {
  bool contains(std::uint64_t epoch) const noexcept { return epoch - first <= last - first; }

  std::uint64_t first;
  std::uint64_t last;
};

// One guard's announcement: the epoch in which it began. Only the thread that has claimed the record fills a slot; any
// thread may clear it.
class GuardSlot {
 public:
  // 0 while the slot is free. Acquire: pairs with the releases in `fill` and `clear`, either of which shows that the
  // slot's previous guard has finished reading, on whichever thread.
  [[gnu::always_inline]] std::uint64_t epoch() const noexcept { return epoch_.load(std::memory_order_acquire); }
  [[gnu::always_inline]] bool is_free() const noexcept { return epoch() == 0; }

  // Release, in both: pairs with the acquire in `epoch`.
  [[gnu::always_inline]] void fill(std::uint64_t epoch) noexcept { epoch_.store(epoch, std::memory_order_release); }
  [[gnu::always_inline]] void clear() noexcept { epoch_.store(0, std::memory_order_release); }

 private:
  std::atomic<std::uint64_t> epoch_{0};
};

// Slots for one thread. A record is never freed: it passes to another thread, even with guards still alive in it.
struct alignas(cache_line) ReaderRecord {
  static constexpr std::size_t slot_count = checking_build ? 2 : 6;

  explicit ReaderRecord(Domain& home) noexcept : domain(&home) {}

  // A record fills one aligned block, so it can be found from the address of any of its slots.
  static ReaderRecord& of(GuardSlot& slot) noexcept {
    static_assert(sizeof(ReaderRecord) == cache_line);
    return *reinterpret_cast<ReaderRecord*>(reinterpret_cast<std::uintptr_t>(&slot) & ~(cache_line - 1));
  }

  GuardSlot* free_slot() noexcept {
    for (GuardSlot& slot : slots) {
      if (slot.is_free()) return &slot;
    }
    return nullptr;
  }

  // Acquire: pairs with the release in `unclaim`.
  bool try_claim() noexcept {
    return !claimed.load(std::memory_order_relaxed) && !claimed.exchange(true, std::memory_order_acquire);
  }

  // Release: pairs with the acquire in `try_claim`.
  void unclaim() noexcept { claimed.store(false, std::memory_order_release); }

  // Stands in for a fence between this record's reader and a reclaimer. Acquire and release: pairs with itself, so
  // whichever of the two comes second sees all that the other did before.
  void handshake() noexcept { handshakes.fetch_add(1, std::memory_order_acq_rel); }

  // What a scan uses is on the first line.
  std::array<GuardSlot, slot_count> slots;
  ReaderRecord* next_in_domain = nullptr;  // fixed once the record is listed
  std::atomic<std::uint32_t> handshakes{0};
  std::atomic<bool> claimed{true};
  Domain* const domain;
  ReaderRecord* next_in_thread = nullptr;  // the claimant's
};

// For what lasts as long as the process, and so should not show as a leak to a replaced `operator new`.
template <class T, class... Args>
T* make_immortal(Args&... args) {
  void* memory = std::aligned_alloc(alignof(T), sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return ::new (memory) T(args...);
}

// The list of all records that may hold a guard on some set of objects. Each shared library may have a domain of its
// own, so an object remembers the one that it was built with. Never destroyed.
class alignas(cache_line) Domain {
 public:
  static Domain& local() {
    static Domain* const domain = make_immortal<Domain>();
    return *domain;
  }

  // Whether `barrier` reaches readers without their help. If not, they call `handshake` after filling a slot.
  bool has_process_barrier() const noexcept { return has_process_barrier_; }

  // A record with a free slot, claimed for the caller.
  ReaderRecord& claim_record() {
    for (ReaderRecord* record = first_record(); record != nullptr; record = record->next_in_domain) {
      if (!record->try_claim()) continue;
      if (record->free_slot() != nullptr) return *record;
      record->unclaim();
    }
    auto* record = make_immortal<ReaderRecord>(*this);
    record->next_in_domain = records_.load(std::memory_order_relaxed);
    // Release: pairs with the acquires in `first_record` and `barrier`. Acquire: pairs with the release in `barrier`.
    while (!records_.compare_exchange_weak(record->next_in_domain, record, std::memory_order_acq_rel,
                                           std::memory_order_relaxed)) {
    }
    return *record;
  }

  // Afterwards each guard either shows in `oldest_guard` or sees all that the caller did before. False if the kernel
  // now refuses the call, as it may under a seccomp filter that was installed later.
  [[nodiscard]] bool barrier() noexcept {
    if (has_process_barrier_) return process_barrier();
    // Acquire and release: the handshake with records that are being added, in `claim_record`.
    ReaderRecord* record = records_.fetch_add(0, std::memory_order_acq_rel);
    for (; record != nullptr; record = record->next_in_domain) record->handshake();
    return true;
  }

  struct Guard {
    std::uint64_t epoch = no_reader;
    GuardSlot* slot = nullptr;
  };

  // A live guard that began in the earliest of these epochs.
  Guard oldest_guard(EpochRange epochs) const noexcept {
    Guard oldest;
    for (ReaderRecord* record = first_record(); record != nullptr; record = record->next_in_domain) {
      for (GuardSlot& slot : record->slots) {
        const std::uint64_t epoch = slot.epoch();
        if (epochs.contains(epoch) && epoch < oldest.epoch) oldest = {epoch, &slot};
      }
    }
    return oldest;
  }

 private:
  // Acquire: pairs with the release in `claim_record`.
  ReaderRecord* first_record() const noexcept { return records_.load(std::memory_order_acquire); }

  std::atomic<ReaderRecord*> records_{nullptr};
  const bool has_process_barrier_ = enable_process_barrier();
};

// The records that one thread has claimed. It has no destructor, so it can be used until the thread's last moment.
class ThreadReader {
 public:
  static ThreadReader& current() noexcept {
    static constinit thread_local ThreadReader reader;
    return reader;
  }

  // Fills a slot of `domain`, ordered before the caller's later reads as far as `Domain::barrier` needs.
  [[gnu::always_inline]] static GuardSlot& announce(Domain& domain, std::uint64_t epoch) {
    const Shortcuts::Entry& entry = shortcuts().entry();
    GuardSlot* slot = nullptr;
    if (__builtin_expect(entry.is_mine(), true) && __builtin_expect(entry.value.domain == &domain, true) &&
        __builtin_expect((slot = entry.value.slot)->is_free(), true)) {
      slot->fill(epoch);
    } else {
      slot = &announce_slowly(domain, epoch);
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (slot == nullptr) __builtin_unreachable();  // saves a test for null when the guard ends
    return *slot;
  }

  // Whether a guard that this thread took in one of these epochs is alive.
  bool is_reading(EpochRange epochs) const noexcept {
    for (const ReaderRecord* record = records_; record != nullptr; record = record->next_in_thread) {
      for (const GuardSlot& slot : record->slots) {
        if (epochs.contains(slot.epoch())) return true;
      }
    }
    return false;
  }

 private:
  // The slot used last. It is set only where filling a slot is all that a guard has to do.
  struct Shortcut {
    Domain* domain = nullptr;
    GuardSlot* slot = nullptr;
  };
  using Shortcuts = ThreadTable<Shortcut>;

  [[gnu::always_inline]] static Shortcuts& shortcuts() noexcept {
    static constinit Shortcuts table;
    return table;
  }

  struct ExitHook {
    ~ExitHook() {
      current().exiting_ = true;
      current().unclaim_records();
    }
  };

  [[gnu::noinline]] static GuardSlot& announce_slowly(Domain& domain, std::uint64_t epoch) {
    // A nested guard mostly finds room in the same record, and so needs no thread-local either.
    if (Shortcuts::Entry& entry = shortcuts().entry(); entry.is_mine() && entry.value.domain == &domain) {
      if (GuardSlot* const slot = ReaderRecord::of(*entry.value.slot).free_slot()) {
        slot->fill(epoch);
        entry.value.slot = slot;
        return *slot;
      }
    }
    return current().announce_in_any_record(domain, epoch);
  }

  [[gnu::noinline]] GuardSlot& announce_in_any_record(Domain& domain, std::uint64_t epoch) {
    const auto [record, slot] = find_free_slot(domain);
    slot->fill(epoch);
    if (domain.has_process_barrier()) {
      if (Shortcuts::Entry& entry = shortcuts().entry(); shortcut_ == nullptr && entry.try_take()) shortcut_ = &entry;
      if (shortcut_ != nullptr) shortcut_->value = {&domain, slot};
    } else {
      record->handshake();
    }
    if (exiting_) unclaim_records();
    return *slot;
  }

  std::pair<ReaderRecord*, GuardSlot*> find_free_slot(Domain& domain) {
    for (ReaderRecord* record = records_; record != nullptr; record = record->next_in_thread) {
      if (record->domain != &domain) continue;
      if (GuardSlot* slot = record->free_slot()) return {record, slot};
    }
    if (!exiting_) {
      static thread_local const ExitHook hook;
    }
    ReaderRecord& record = domain.claim_record();
    record.next_in_thread = std::exchange(records_, &record);
    return {&record, record.free_slot()};
  }

  void unclaim_records() noexcept {
    if (shortcut_ != nullptr) std::exchange(shortcut_, nullptr)->leave();
    while (records_ != nullptr) std::exchange(records_, records_->next_in_thread)->unclaim();
  }

  Shortcuts::Entry* shortcut_ = nullptr;  // if this thread holds its entry
  ReaderRecord* records_ = nullptr;
  bool exiting_ = false;
};

}  // namespace stressprim::detail
