// Gives a container that knows one type a way to hold many, at the cost of an array index. Registration must not race.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace stressprim::interner {

template <template <class> class Container>
class TypeSlots {
 public:
  template <class T>
  void add() {
    if (slots_.size() <= index<T>) slots_.resize(index<T> + 1);
    if (!slots_[index<T>]) slots_[index<T>] = std::make_shared<Container<T>>();
  }

  template <class T>
  Container<T>& of() {
    return *static_cast<Container<T>*>(slots_[index<T>].get());
  }

 private:
  static inline constinit std::atomic<std::size_t> types_seen{0};
  template <class T>
  static inline const std::size_t index = types_seen++;

  std::vector<std::shared_ptr<void>> slots_;
};

// A storage type's hash, in the form that standard containers take.
template <class T>
struct KeyHash {
  std::size_t operator()(const typename T::Key& key) const { return T::hash(key); }
};

}  // namespace stressprim::interner
