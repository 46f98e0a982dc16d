// One id of a `StateVector`: a word that says where its value is, and room for the first value that it gets.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <type_traits>

namespace stressprim::detail {

// The values of a slot's word. The last two are tags on an address.
//
//   unused or vacated --claim--> creating --success--> ready --erase--> vacated
//                                         --failure--> as before
namespace slot_word {
inline constexpr std::uintptr_t unused = 0;    // the slot's own room is free
inline constexpr std::uintptr_t vacated = 8;   // an erased value may still be in that room
inline constexpr std::uintptr_t awaited = 4;   // added to `creating` by a thread that sleeps
inline constexpr std::uintptr_t creating = 2;  // on the address of a `SlotClaim`
inline constexpr std::uintptr_t ready = 1;     // on the address of a `StateBox`
inline constexpr std::size_t alignment = 8;    // of those addresses, to leave room for the tags
}  // namespace slot_word

template <class T>
struct alignas(std::max(alignof(T), slot_word::alignment)) StateBox {
  T value;
};

// Where the callers of one vector sleep while another thread's creator runs.
struct WaitingRoom {
  std::mutex mutex;
  std::condition_variable finished;
};

// The right to create one slot's value. Unless a value is published, it leaves the slot as it found it.
class alignas(slot_word::alignment) SlotClaim {
 public:
  SlotClaim(std::atomic<std::uintptr_t>& word, WaitingRoom& room) noexcept : word_(word), room_(room) {}
  SlotClaim(const SlotClaim&) = delete;
  SlotClaim& operator=(const SlotClaim&) = delete;

  ~SlotClaim() {
    if (!held_) return;
    // Release: pairs with the acquires in `StateSlot::find`, `StateSlot::unlink` and `try_take`.
    if ((word_.exchange(outcome_, std::memory_order_release) & slot_word::awaited) != 0) wake_waiters();
  }

  // Fails if the slot has a value or another claim.
  bool try_take() noexcept {
    outcome_ = word_.load(std::memory_order_relaxed);
    if (outcome_ != slot_word::unused && outcome_ != slot_word::vacated) return false;
    // Acquire: pairs with the release in the destructor of a claim that failed, and may have written in the room.
    // Release: pairs with the acquire in `wait_for_holder`, which reads `thread_`.
    held_ = word_.compare_exchange_strong(outcome_, reinterpret_cast<std::uintptr_t>(this) | slot_word::creating,
                                          std::memory_order_acq_rel, std::memory_order_relaxed);
    return held_;
  }

  bool slot_is_unused() const noexcept { return outcome_ == slot_word::unused; }

  // Takes effect when the claim ends.
  void publish(const void* box) noexcept { outcome_ = reinterpret_cast<std::uintptr_t>(box) | slot_word::ready; }

  // Returns once the slot has no claim; or false, at once, if this very thread holds it.
  [[gnu::noinline]] bool wait_for_holder() const {
    std::unique_lock lock(room_.mutex);
    for (std::uintptr_t seen = 0; ((seen = word_.load(std::memory_order_relaxed)) & slot_word::creating) != 0;) {
      // Acquire: pairs with the release in `try_take`.
      if (!word_.compare_exchange_weak(seen, seen | slot_word::awaited, std::memory_order_acquire,
                                       std::memory_order_relaxed)) {
        continue;
      }
      // An awaited claim cannot end without the lock that is held here.
      const auto* holder = reinterpret_cast<const SlotClaim*>(seen & ~(slot_word::alignment - 1));
      if (holder->thread_ == thread_) return false;
      room_.finished.wait(lock);
    }
    return true;
  }

 private:
  [[gnu::noinline]] void wake_waiters() const noexcept {
    const std::lock_guard lock(room_.mutex);
    room_.finished.notify_all();
  }

  std::atomic<std::uintptr_t>& word_;
  WaitingRoom& room_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::uintptr_t outcome_ = slot_word::unused;
  bool held_ = false;
};

template <class T>
class StateSlot {
 public:
  using Box = StateBox<T>;

  SlotClaim claim(WaitingRoom& room) noexcept { return {word_, room}; }

  [[gnu::always_inline]] Box* find() const noexcept {
    // Acquire: pairs with the release in `~SlotClaim`.
    return box_of(word_.load(std::memory_order_acquire));
  }

  // Builds what `make()` returns, in place, under a claim that has been taken. If that throws, nothing is left.
  template <class Make>
  Box* build(SlotClaim& claim, Make&& make) {
    Box* box = nullptr;
    if constexpr (has_room) {
      if (claim.slot_is_unused()) box = ::new (static_cast<void*>(&room_)) Box{make()};
    }
    if (box == nullptr) box = new Box{make()};
    claim.publish(box);
    return box;
  }

  // Takes the value out, if there is one, without destroying it.
  Box* unlink() noexcept {
    std::uintptr_t seen = word_.load(std::memory_order_relaxed);
    // Acquire: pairs with the release in `~SlotClaim`, so that the value is built before it is destroyed.
    while (
        (seen & slot_word::ready) != 0 &&
        !word_.compare_exchange_weak(seen, slot_word::vacated, std::memory_order_acquire, std::memory_order_relaxed)) {
    }
    return box_of(seen);
  }

  // For a value that came from this slot.
  void destroy(Box* box) noexcept {
    if constexpr (has_room) {
      if (static_cast<void*>(box) == &room_) return std::destroy_at(box);
    }
    delete box;
  }

 private:
  // Beyond this, room in every slot would waste too much on ids that are never used.
  static constexpr std::size_t largest_in_place = 128;
  static constexpr bool has_room = sizeof(Box) <= largest_in_place;

  struct alignas(Box) Room {
    std::byte bytes[sizeof(Box)];
  };
  struct NoRoom {};

  [[gnu::always_inline]] static Box* box_of(std::uintptr_t word) noexcept {
    if ((word & slot_word::ready) == 0) [[unlikely]] {
      return nullptr;
    }
    auto* box = reinterpret_cast<Box*>(word - slot_word::ready);
    if (box == nullptr) __builtin_unreachable();  // spares every read a second test
    return box;
  }

  std::atomic<std::uintptr_t> word_{slot_word::unused};
  [[no_unique_address]] std::conditional_t<has_room, Room, NoRoom> room_;
};

}  // namespace stressprim::detail
