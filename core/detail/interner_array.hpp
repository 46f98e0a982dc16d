// A power-of-two array that readers use without a lock while one writer at a time replaces it by a larger one.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <new>
#include <type_traits>

#include <stressprim/core/detail/table_memory.hpp>

namespace stressprim::detail::interning {

template <class T>
struct ArrayView {
  T* items;
  std::size_t mask;

  [[nodiscard]] std::size_t size() const noexcept { return mask + 1; }
  [[nodiscard, gnu::always_inline]] T& wrapped(std::size_t index) const noexcept { return items[index & mask]; }
  [[nodiscard]] T* begin() const noexcept { return items; }
  [[nodiscard]] T* end() const noexcept { return items + size(); }
};

// A reader may still be in an outgrown array, so those are kept. Each is at most half of the next, and so all of them
// together are smaller than the live one.
template <class T>
class GrowingArray {
  static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= TableMemory::alignment);

 public:
  // Until it first grows, the array is one value-initialised item, which must not be written.
  GrowingArray() = default;

  // Any thread.
  [[nodiscard, gnu::always_inline]] ArrayView<const T> read() const noexcept {
    // Pairs with the release in `grow`.
    Generation& generation = *newest_.load(std::memory_order_acquire);
    return {generation.items(), generation.mask};
  }

  // The writer only.
  [[nodiscard]] ArrayView<T> write() noexcept { return {newest()->items(), newest()->mask}; }

  // The writer only. `refill(from, to)` must not throw. A failed allocation changes nothing.
  template <class Refill>
  void grow(std::size_t size, Refill refill) {
    void* const start = blocks_.emplace_front(sizeof(Generation) + size * sizeof(T)).start();
    auto* const larger = ::new (start) Generation{size - 1};
    std::uninitialized_value_construct_n(larger->items(), size);
    refill(write(), ArrayView<T>{larger->items(), larger->mask});
    // Pairs with the acquire in `read`.
    newest_.store(larger, std::memory_order_release);
  }

 private:
  // The items follow it, so that one load gives both them and their number.
  struct alignas(TableMemory::alignment) Generation {
    [[gnu::always_inline]] T* items() noexcept {
      return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(this) + sizeof(Generation));
    }

    std::size_t mask = 0;
  };

  struct Blank {
    Generation generation;
    T item{};
  };
  static_assert(offsetof(Blank, item) == sizeof(Generation));

  Generation* newest() const noexcept { return newest_.load(std::memory_order_relaxed); }

  static constinit inline Blank blank_{};

  std::atomic<Generation*> newest_{&blank_.generation};
  std::forward_list<TableMemory> blocks_;
};

}  // namespace stressprim::detail::interning
