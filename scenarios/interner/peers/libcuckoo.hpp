// A libcuckoo map for each type. It moves its elements, so objects are boxed; they are built under the bucket locks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include <libcuckoo/cuckoohash_map.hh>

#include <stressprim/scenarios/interner/type_slots.hpp>

namespace stressprim::interner {

class LibcuckooPeer {
 public:
  static constexpr bool single_flight = true;
  static constexpr bool survives_exceptions = true;
  // Two buckets of four slots are all that one hash can reach.
  static constexpr std::size_t max_equal_hashes = 8;

  template <class T>
  void register_type() {
    maps_.add<T>();
  }

  // With room to spare: near full, an insertion has to displace other elements.
  template <class T>
  void reserve(std::size_t count) {
    maps_.of<T>().reserve(std::max(count + count / 2, first_size));
  }

  template <class T>
  const T* get(const typename T::Key& key) {
    const T* object = nullptr;
    maps_.of<T>().upsert(key, [&](const Box<T>& box) { object = box.object.get(); }, key, object);
    return object;
  }

 private:
  // The default is a quarter of a million, which would make a fresh interner cost milliseconds.
  static constexpr std::size_t first_size = 2048;

  template <class T>
  struct Box {
    Box(const typename T::Key& key, const T*& address) : object(std::make_unique<T>(key)) { address = object.get(); }
    std::unique_ptr<T> object;
  };

  template <class T>
  struct Map : libcuckoo::cuckoohash_map<typename T::Key, Box<T>, KeyHash<T>> {
    Map() : Map::cuckoohash_map(first_size) {}
  };

  TypeSlots<Map> maps_;
};

}  // namespace stressprim::interner
