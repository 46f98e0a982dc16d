// A tbb::concurrent_hash_map for each type. Its nodes do not move, and an accessor locks one while it is built.
#pragma once

#include <cstddef>
#include <optional>

#include <oneapi/tbb/concurrent_hash_map.h>

#include <stressprim/scenarios/interner/type_slots.hpp>

namespace stressprim::interner {

class TbbPeer {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool nested_creation = true;
  static constexpr bool independent_creation = true;
  static constexpr bool survives_exceptions = true;

  template <class T>
  void register_type() {
    maps_.add<T>();
  }

  template <class T>
  void reserve(std::size_t count) {
    maps_.of<T>().rehash(count);
  }

  template <class T>
  const T* get(const typename T::Key& key) {
    Map<T>& map = maps_.of<T>();
    if (typename Map<T>::const_accessor reader; map.find(reader, key) && reader->second) return &*reader->second;
    typename Map<T>::accessor writer;
    map.insert(writer, key);
    if (!writer->second) writer->second.emplace(key);
    return &*writer->second;
  }

 private:
  template <class T>
  struct HashCompare {
    static std::size_t hash(const typename T::Key& key) { return T::hash(key); }
    static bool equal(const typename T::Key& one, const typename T::Key& other) { return one == other; }
  };

  template <class T>
  using Map = tbb::concurrent_hash_map<typename T::Key, std::optional<T>, HashCompare<T>>;

  TypeSlots<Map> maps_;
};

}  // namespace stressprim::interner
