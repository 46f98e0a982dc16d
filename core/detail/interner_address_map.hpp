// A map from the address of a `type_info` to a word, which readers search without a lock. One writer at a time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <typeinfo>

#include <stressprim/core/detail/interner_array.hpp>
#include <stressprim/core/detail/platform.hpp>

namespace stressprim::detail::interning {

template <class Value>
class AddressMap {
 public:
  // Gives `Value{}` if the address is absent.
  [[nodiscard, gnu::always_inline]] Value find(const std::type_info& type) const noexcept {
    const auto slots = slots_.read();
    for (std::size_t index = home(&type);; ++index) {
      const Slot& slot = slots.wrapped(index);
      // Pairs with the release in `place`.
      const std::type_info* address = slot.address.load(std::memory_order_acquire);
      if (address == &type) [[likely]] {
        return slot.value;
      }
      if (address == nullptr) return Value{};
    }
  }

  // For one more address. A failed allocation changes nothing.
  void make_room() {
    const std::size_t size = slots_.write().size();
    if ((count_ + 1) * slots_per_address <= size) return;
    slots_.grow(size < first_size ? first_size : 2 * size, [](ArrayView<Slot> from, ArrayView<Slot> to) {
      for (const Slot& slot : from) {
        if (const auto* address = slot.address.load(std::memory_order_relaxed)) place(to, address, slot.value);
      }
    });
  }

  // After `make_room`, for an address that is absent.
  void insert(const std::type_info& type, Value value) noexcept {
    place(slots_.write(), &type, value);
    ++count_;
  }

 private:
  struct Slot {
    std::atomic<const std::type_info*> address{nullptr};
    Value value{};
  };

  // Sparse, since a type that is not in its first slot costs every lookup of it a second probe.
  static constexpr std::size_t slots_per_address = checking_build ? 2 : 8;
  static constexpr std::size_t first_size = checking_build ? 2 : 64;

  // Checking builds make all types collide, so that what they do does not depend on where a library was loaded.
  static std::size_t home(const std::type_info* address) noexcept {
    return checking_build ? 0 : (reinterpret_cast<std::uintptr_t>(address) * golden_ratio) >> 32;
  }

  static void place(ArrayView<Slot> slots, const std::type_info* address, Value value) noexcept {
    std::size_t index = home(address);
    while (slots.wrapped(index).address.load(std::memory_order_relaxed) != nullptr) ++index;
    slots.wrapped(index).value = value;
    // Pairs with the acquire in `find`.
    slots.wrapped(index).address.store(address, std::memory_order_release);
  }

  GrowingArray<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace stressprim::detail::interning
