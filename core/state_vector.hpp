// Values that are created on first use, at dense integer ids, and never move.
//
//   StateVector<Kernel> kernels;
//   const auto snapshot = kernels.snapshot();  // one for each execution
//   Expected<Kernel*> kernel = snapshot.get_or_create(id, [&] { return load_kernel(id); });
//
// Use it where ids are handed out from 0 and reads far outnumber erasures. For sparse keys or a bound on the number of
// entries, use `Cache`.
//
// Values live in pages of 128 slots. A slot is one atomic word and, for values of up to 128 bytes, room for its first
// value. Reads go through a flat array of pointers. A snapshot copies nothing: it is a guard that keeps erased values
// alive.
//
//   snapshot  a few plain stores to a line of the thread's own
//   a hit     one load; no lock and no write
//   creation  two atomic operations on the slot, and a short lock and an allocation for each new page
//   erase     a short lock, an allocation and a process-wide barrier (1 to 7 us)
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <stressprim/core/detail/reclamation.hpp>
#include <stressprim/core/detail/state_owners.hpp>
#include <stressprim/core/detail/state_slot.hpp>
#include <stressprim/core/detail/state_table.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim {

// Any thread may call anything at any time, creators and the destructors of values included. An exception, whether a
// creator's or `std::bad_alloc`, leaves every id as it was. Access to a value itself is the caller's to synchronise.
template <class T>
class StateVector {
  using Slot = detail::StateSlot<T>;
  using Box = detail::StateBox<T>;
  using Table = detail::StateTable<T>;

 public:
  class Snapshot;
  class State;
  class Guard;

  // Ids are below this.
  static constexpr std::size_t max_size = std::size_t{1} << 28;

  StateVector() = default;
  // As after `reserve(count)`; every id is absent. Throws `std::invalid_argument` for more than `max_size`.
  explicit StateVector(std::size_t count) {
    if (Expected<void> reserved = reserve(count); !reserved) throw std::invalid_argument(reserved.error().message);
  }
  StateVector(const StateVector&) = delete;
  StateVector& operator=(const StateVector&) = delete;

  // No snapshot or guard may be left. Destroys every value, erased or not, except those kept through `share`.
  ~StateVector() {
    while (destroy_values()) {
    }
  }

  [[nodiscard, gnu::always_inline]] Snapshot snapshot() { return Snapshot(*this); }

  // The value at `id`, or null. Never waits.
  [[nodiscard, gnu::always_inline]] Guard operator[](std::size_t id) { return Guard(*this, id); }

  // The same as an owning pointer, which holds back no other value and may outlive the vector. Takes a short lock.
  [[nodiscard]] std::shared_ptr<T> share(std::size_t id) {
    const Pin pin(*this);
    const Slot slot = table_.find_slot(id);
    Box* box = slot ? slot.find() : nullptr;
    return box != nullptr ? owners_.share(slot, box, table_.keep_alive()) : nullptr;
  }

  // Allocates the slots of all ids below `count`. More than `max_size` is `invalid_argument`.
  Expected<void> reserve(std::size_t count) {
    if (count > max_size) return too_large(count - 1);
    table_.reserve(count);
    return {};
  }

 private:
  struct Erased : detail::Retired {
    Slot slot;
    Box* box = nullptr;
  };

  // A read guard whose end destroys the erased values that it was the last to hold back.
  class Pin {
   public:
    [[gnu::always_inline]] explicit Pin(StateVector& vector) : vector_(&vector), guard_(vector.reclaimer_.guard()) {}
    Pin(Pin&&) noexcept = default;
    Pin& operator=(Pin&& other) noexcept {
      Pin taken(std::move(other));
      std::swap(vector_, taken.vector_);
      std::swap(guard_, taken.guard_);
      return *this;
    }
    [[gnu::always_inline]] ~Pin() {
      if (__builtin_expect(static_cast<bool>(guard_), true)) vector_->reclaimer_.release(guard_, vector_->disposer());
    }

    StateVector& vector() const noexcept { return *vector_; }

   private:
    StateVector* vector_;
    detail::ReadGuard guard_;
  };

  // The next three run under their caller's guard.
  [[gnu::always_inline]] Box* find(typename Table::Index index, std::size_t id) const noexcept {
    Box* box = index.find(id);
    return __builtin_expect(box != nullptr, true) ? box : table_.find(id);
  }

  template <class Create>
  [[gnu::noinline]] Expected<T*> find_or_create(std::size_t id, Create& create) {
    if (id >= max_size) return too_large(id);
    const Slot slot = table_.prepare_slot(id);
    while (true) {
      if (Box* box = slot.find()) return &box->value;
      detail::SlotClaim claim = slot.claim(waiting_room_);
      if (claim.try_take()) return run_creator(id, slot, claim, create);
      if (!claim.wait_for_holder()) return id_error(ErrorCode::recursive, id, " was asked for by its own creator");
    }
  }

  Expected<void> erase(std::size_t id) {
    const Slot slot = table_.find_slot(id);
    if (!slot || slot.find() == nullptr) return absent();
    auto erased = std::make_unique<Erased>();
    erased->slot = slot;
    erased->box = table_.unlink(id, slot);
    if (erased->box == nullptr) return absent();
    // No batching: a caller may be erasing to make room for the next creation.
    detail::RetiredList retired;
    retired.push(erased.release());
    reclaimer_.reclaim(std::move(retired), disposer());
    return {};
  }

  template <class Create>
  Expected<T*> run_creator(std::size_t id, Slot slot, detail::SlotClaim& claim, Create& create) {
    Box* box = nullptr;
    if constexpr (std::is_same_v<std::invoke_result_t<Create&>, Expected<T>>) {
      Expected<T> made = create();
      if (!made) return tl::unexpected<Error>(std::move(made.error()));
      box = slot.build(claim, [&]() -> T { return std::move(*made); });
    } else {
      box = slot.build(claim, [&]() -> T { return create(); });
    }
    table_.publish(id, claim, box);
    return &box->value;
  }

  auto disposer() noexcept {
    return [this](detail::Retired* retired) {
      const std::unique_ptr<Erased> erased(static_cast<Erased*>(retired));
      owners_.release(erased->slot, erased->box);
    };
  }

  // True if a destructor ran, since it may have created more.
  bool destroy_values() noexcept {
    bool destroyed_any = reclaimer_.backlog() != 0;
    detail::RetiredList none;
    reclaimer_.drain(none, disposer());
    table_.for_each_id([&](std::size_t id, Slot slot) {
      if (Box* box = table_.unlink_alone(id, slot)) {
        owners_.release(slot, box);
        destroyed_any = true;
      }
    });
    return destroyed_any;
  }

  [[gnu::cold, gnu::noinline]] static tl::unexpected<Error> id_error(ErrorCode code, std::size_t id, const char* what) {
    return failure(code, "id " + std::to_string(id) + what);
  }
  // A miss is common, so its message is short enough to need no allocation.
  [[gnu::noinline]] static tl::unexpected<Error> absent() { return failure(ErrorCode::not_found, "no such id"); }
  static tl::unexpected<Error> too_large(std::size_t id) {
    return id_error(ErrorCode::invalid_argument, id, " is not below the state vector's max_size");
  }

  Table table_;
  detail::BasicReclaimer<detail::Collection::by_last_reader> reclaimer_;
  alignas(detail::cache_line) detail::WaitingRoom waiting_room_;
  detail::StateOwners<T> owners_;
};

// Access for one execution. Whatever it has returned stays valid while it lives, so it holds back every value that is
// erased meanwhile. It sees later changes, may be used by several threads at once, and may move to another thread. A
// moved-from snapshot may only be assigned to or destroyed.
template <class T>
class StateVector<T>::Snapshot {
 public:
  Snapshot(Snapshot&&) noexcept = default;
  Snapshot& operator=(Snapshot&&) noexcept = default;
  [[gnu::always_inline]] ~Snapshot() = default;  // so that its fields can live in registers

  // The value at `id`. If there is none, `create()`, which returns a `T` or an `Expected<T>`, runs with no lock held,
  // and other callers for this id wait. Its error or exception goes to this caller alone, and the next waiter tries its
  // own creator. A creator that asks for its own id gets `recursive`; an id from `max_size` up, `invalid_argument`.
  template <class Create>
  [[nodiscard, gnu::always_inline]] Expected<T*> get_or_create(std::size_t id, Create&& create) const {
    Box* box = index_.find(id);
    if (__builtin_expect(box != nullptr, true)) return &box->value;
    return pin_.vector().find_or_create(id, create);
  }

  // The value at `id`, or `not_found`, as also while it is being created. Never waits.
  [[nodiscard, gnu::always_inline]] Expected<T*> get(std::size_t id) const {
    Box* box = pin_.vector().find(index_, id);
    if (box == nullptr) return absent();
    return &box->value;
  }

  // Removes the value at `id`, or returns `not_found`. The value is destroyed when the last snapshot or guard that is
  // alive now has ended, this one included, on the thread that ends it.
  Expected<void> erase(std::size_t id) const { return pin_.vector().erase(id); }

  [[nodiscard]] State state(std::size_t id) const& noexcept { return State(*this, id); }
  State state(std::size_t id) const&& = delete;

 private:
  friend StateVector;
  [[gnu::always_inline]] explicit Snapshot(StateVector& vector) : pin_(vector), index_(vector.table_.index()) {}

  Pin pin_;
  typename Table::Index index_;
};

// A snapshot's operations, bound to one id. It refers to the snapshot, which must stay where it is.
template <class T>
class StateVector<T>::State {
 public:
  [[nodiscard]] std::size_t id() const noexcept { return id_; }

  template <class Create>
  [[nodiscard]] Expected<T*> get_or_create(Create&& create) const {
    return snapshot_->get_or_create(id_, create);
  }
  [[nodiscard]] Expected<T*> get() const { return snapshot_->get(id_); }
  Expected<void> erase() const { return snapshot_->erase(id_); }

 private:
  friend Snapshot;
  State(const Snapshot& snapshot, std::size_t id) noexcept : snapshot_(&snapshot), id_(id) {}

  const Snapshot* snapshot_;
  std::size_t id_;
};

// A pointer to one value, or null. It holds back erased values as a snapshot does, and moves as one does.
template <class T>
class StateVector<T>::Guard {
 public:
  Guard(Guard&&) noexcept = default;
  Guard& operator=(Guard&&) noexcept = default;
  [[gnu::always_inline]] ~Guard() = default;

  explicit operator bool() const noexcept { return box_ != nullptr; }
  [[nodiscard]] T* get() const noexcept { return box_ != nullptr ? &box_->value : nullptr; }
  T& operator*() const noexcept { return box_->value; }
  T* operator->() const noexcept { return &box_->value; }

 private:
  friend StateVector;
  [[gnu::always_inline]] Guard(StateVector& vector, std::size_t id)
      : pin_(vector), box_(vector.find(vector.table_.index(), id)) {}

  Pin pin_;
  Box* box_;
};

}  // namespace stressprim
