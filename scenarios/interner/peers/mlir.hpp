// MLIR's StorageUniquer: sharded sets under reader-writer locks, behind a cache in each thread.
#pragma once

#include <memory>
#include <new>
#include <vector>

#include <mlir/Support/StorageUniquer.h>

namespace stressprim::interner {

class MlirPeer {
 public:
  static constexpr bool single_flight = true;

  template <class T>
  void register_type() {
    uniquer_.registerParametricStorageType<Parametric<T>>();
  }

  template <class T>
  const T* get(const typename T::Key& key, auto... initialise) {
    const auto prepare = [&]([[maybe_unused]] Parametric<T>* storage) { (initialise(storage->object), ...); };
    return &uniquer_.get<Parametric<T>>(llvm::function_ref<void(Parametric<T>*)>(prepare), key)->object;
  }

  template <class T>
  bool register_singleton(auto initialise) {
    uniquer_.registerSingletonStorageType<Singleton<T>>([&](Singleton<T>* storage) {
      initialise(storage->object);
      singletons_.emplace_back(&storage->object, [](T* object) { std::destroy_at(object); });
    });
    return true;
  }

  template <class T>
  const T* singleton() {
    return &uniquer_.get<Singleton<T>>()->object;
  }

 private:
  using Uniquer = mlir::StorageUniquer;

  template <class T>
  struct Parametric : Uniquer::BaseStorage {
    using KeyTy = typename T::Key;

    static llvm::hash_code hashKey(const KeyTy& key) { return T::hash(key); }
    static Parametric* construct(Uniquer::StorageAllocator& allocator, const KeyTy& key) {
      return new (allocator.allocate<Parametric>()) Parametric(key);
    }

    explicit Parametric(const KeyTy& key) : object(key) {}
    bool operator==(const KeyTy& key) const { return object == key; }

    T object;
  };

  template <class T>
  struct Singleton : Uniquer::BaseStorage {
    Singleton() {}
    T object;
  };

  Uniquer uniquer_;
  std::vector<std::shared_ptr<void>> singletons_;  // runs their destructors, which MLIR does not
};

}  // namespace stressprim::interner
