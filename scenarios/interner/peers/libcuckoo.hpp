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
    maps_.of<T>().presize(std::max(count + count / 2, first_size));
  }

  template <class T>
  const T* get(const typename T::Key& key) {
    const T* object = nullptr;
    while (true) {
      try {
        maps_.of<T>().upsert(key, [&](const Box<T>& box) { object = box.object.get(); }, key, object);
        return object;
      } catch (const libcuckoo::maximum_hashpower_exceeded&) {
        maps_.of<T>().allow_growth();
      }
    }
  }

 private:
  // The default is a quarter of a million, which would make a fresh interner cost milliseconds.
  static constexpr std::size_t first_size = 2048;

  template <class T>
  struct Box {
    Box(const typename T::Key& key, const T*& address) : object(std::make_unique<T>(key)) { address = object.get(); }
    std::unique_ptr<T> object;
  };

  // Below its default size, libcuckoo 0.3.1 replaces its locks whenever it doubles. A thread that still waits on those
  // of two doublings ago can then get in during the resize, and crash. So a small map grows only once, to that size.
  template <class T>
  struct Map : libcuckoo::cuckoohash_map<typename T::Key, Box<T>, KeyHash<T>> {
    Map() : Map::cuckoohash_map(first_size) { this->maximum_hashpower(this->hashpower()); }

    void presize(std::size_t count) {
      this->maximum_hashpower(libcuckoo::NO_MAXIMUM_HASHPOWER);
      this->reserve(count);
      this->maximum_hashpower(this->hashpower());
    }

    [[gnu::cold]] void allow_growth() {
      auto locked = this->lock_table();
      locked.maximum_hashpower(libcuckoo::NO_MAXIMUM_HASHPOWER);
      if (locked.capacity() < libcuckoo::DEFAULT_SIZE) locked.reserve(libcuckoo::DEFAULT_SIZE);
    }
  };

  TypeSlots<Map> maps_;
};

}  // namespace stressprim::interner
