// The limit for `micro`: a sparse table for each type, with no atomics and no lookup of the type. One thread only.
#pragma once

#include <bit>
#include <cstddef>
#include <deque>
#include <vector>

#include <stressprim/scenarios/interner/type_slots.hpp>

namespace stressprim::interner {

class Unsynchronised {
 public:
  template <class T>
  void register_type() {
    tables_.add<T>();
  }

  // The table never grows beyond this.
  template <class T>
  void reserve(std::size_t count) {
    tables_.of<T>().slots.resize(std::bit_ceil(slots_per_object * count));
  }

  template <class T>
  const T* get(const typename T::Key& key) {
    Table<T>& table = tables_.of<T>();
    for (std::size_t index = T::hash(key);; ++index) {
      const T*& slot = table.slots[index & (table.slots.size() - 1)];
      if (slot == nullptr) [[unlikely]] {
        slot = &table.objects.emplace_back(key);
      }
      if (*slot == key) return slot;
    }
  }

 private:
  static constexpr std::size_t slots_per_object = 4;

  template <class T>
  struct Table {
    std::vector<const T*> slots;
    std::deque<T> objects;
  };

  TypeSlots<Table> tables_;
};

}  // namespace stressprim::interner
