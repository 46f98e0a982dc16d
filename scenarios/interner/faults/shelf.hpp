// What several faults keep their objects in: a list, with no synchronisation of its own.
#pragma once

#include <memory>
#include <typeinfo>
#include <utility>
#include <vector>

namespace stressprim::interner::faults {

class Shelf {
 public:
  template <class T>
  const T* find(const typename T::Key& key) const {
    for (const auto& [type, object] : objects_) {
      const T* candidate = static_cast<const T*>(object.get());
      if (type == &typeid(T) && *candidate == key) return candidate;
    }
    return nullptr;
  }

  template <class T>
  T* add(std::shared_ptr<T> object) {
    objects_.emplace_back(&typeid(T), object);
    return object.get();
  }

 private:
  std::vector<std::pair<const std::type_info*, std::shared_ptr<void>>> objects_;
};

// For an interner that needs no registration.
struct AnyTypeWelcome {
  template <class T>
  void register_type() {}
};

}  // namespace stressprim::interner::faults
