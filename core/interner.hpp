// Interner: one immutable object for each type and set of parameters, so that equality is a comparison of pointers.
//
// Use it for what a compiler calls types and attributes: many classes, looked up far more often than created, and all
// kept to the end. Nothing is ever removed; where memory must come back, use a cache.
//
//   struct Integer {
//     using Key = int;
//     static std::size_t hash(int bits) { return bits; }
//     explicit Integer(int bits) : bits(bits) {}
//     bool operator==(int other) const { return bits == other; }
//     int bits;
//   };
//
//   stressprim::Interner interner;
//   interner.register_type<Integer>();
//   const Integer* i32 = interner.get<Integer>(32).value();
//
// Design. The contract follows PaddlePaddle's StorageManager. All types share 32 hash tables. A hit takes no lock and
// writes nothing: it reads the type's code, one bucket and the object. A miss locks one shard to claim its key,
// constructs with no lock held, and locks again to publish. Callers for a claimed key sleep until then.
//
// Costs. An empty interner is under 10 KB. An object lies in an arena behind a header of 8 bytes, and takes 16 to 32
// bytes of table. Outgrown tables stay until the interner ends, as a reader may be in one; together they are smaller
// than the live ones. An object with a destructor costs 16 bytes more, and a write to one shared word when created.
//
// Types are told apart by RTTI (detail/type_identity.hpp), across shared libraries too, whatever their visibility; a
// library's first lookup of a type that another registered takes a lock. A library that has made or used an interner
// must stay loaded for as long as that interner lives.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <stressprim/core/detail/interner_node.hpp>
#include <stressprim/core/detail/interner_store.hpp>
#include <stressprim/core/detail/interner_types.hpp>
#include <stressprim/core/detail/type_identity.hpp>
#include <stressprim/core/error.hpp>

namespace stressprim {

// A class whose objects are made from parameters, its `Key`. It is built by `Storage(key)` or, if it has one, by
// `static Expected<Storage> create(Interner&, const Key&)`, which can fail or intern its parts. Equality must not use
// the interner. A key need live only for the call, so it can be a view, which the storage copies.
template <class Storage>
concept ParametricStorage = requires(const Storage& object, const typename Storage::Key& key) {
  { Storage::hash(key) } -> std::convertible_to<std::size_t>;
  { object == key } -> std::convertible_to<bool>;
  { key == key } -> std::convertible_to<bool>;
};

// Any thread may call any method but the destructor. So that one storage class can serve as several distinct types,
// each takes an optional id: any complete type as the second template argument, or a `TypeId` as the first argument.
//
// An initialiser is called with the new object before any other caller can see it, and returns void or Expected<void>.
// It and the constructor may use the interner. If either fails, or allocation does, the error or exception reaches that
// caller alone, nothing is kept of the object, and the next caller for the key tries afresh.
class Interner {
  using NoInitialiser = detail::interning::NoInitialiser;
  template <class Storage, class Id>
  using Parametric = detail::interning::StaticName<detail::interning::ParametricId, Storage, Id>;
  template <class Storage, class Id>
  using Singleton = detail::interning::StaticName<detail::interning::SingletonId, Storage, Id>;
  template <class Storage>
  using ParametricWithId = detail::interning::RunTimeName<detail::interning::ParametricId, Storage>;
  template <class Storage>
  using SingletonWithId = detail::interning::RunTimeName<detail::interning::SingletonId, Storage>;
  template <class Storage, class Key = typename Storage::Key>
  using KeyArgument = std::conditional_t<detail::interning::MoveOnlyKey<Key>, Key&&, const Key&>;

 public:
  // A type's id where that is a value at run time: a number, or an address that stands for the type.
  class TypeId {
   public:
    template <std::integral Number>
    constexpr explicit TypeId(Number number) noexcept : value_(static_cast<std::uintptr_t>(number)) {}
    explicit TypeId(const void* address) noexcept : value_(reinterpret_cast<std::uintptr_t>(address)) {}

    [[nodiscard]] constexpr std::uintptr_t value() const noexcept { return value_; }
    friend bool operator==(TypeId, TypeId) = default;

   private:
    std::uintptr_t value_;
  };

  Interner() = default;
  Interner(const Interner&) = delete;
  Interner& operator=(const Interner&) = delete;

  // Destroys objects newest first, so a destructor may use or look up the parts of its object. It can create nothing.
  ~Interner() { store_.close(); }

  // Registering again does nothing. If allocation fails, the type stays unregistered.
  template <ParametricStorage Storage, class Id = Storage>
  void register_type() {
    types_.add(Parametric<Storage, Id>{});
  }

  // Here and below the id's type is deduced, so that a name such as `register_type<S>` still means one function.
  template <ParametricStorage Storage>
  void register_type(std::same_as<TypeId> auto id) {
    types_.add(ParametricWithId<Storage>{id.value()});
  }

  // The one object for `key`, which is built and initialised if there is none. Lock-free on a hit; otherwise it may
  // wait for another thread that is building the same key. Errors: `not_found` for an unregistered type, `recursive`
  // if this thread is already building this key, and those of `create` and `initialise`.
  //
  // A miss keeps a key that can only be moved, and the constructor's reference to it then lasts as long as the object.
  template <ParametricStorage Storage, class Id = Storage, class Initialiser = NoInitialiser>
  [[nodiscard, gnu::always_inline]] Expected<const Storage*> get(KeyArgument<Storage> key,
                                                                 Initialiser&& initialise = {}) {
    return find_or_build<Storage>(Parametric<Storage, Id>{}, key, initialise);
  }

  template <ParametricStorage Storage, class Initialiser = NoInitialiser>
  [[nodiscard, gnu::always_inline]] Expected<const Storage*> get(std::same_as<TypeId> auto id, KeyArgument<Storage> key,
                                                                 Initialiser&& initialise = {}) {
    return find_or_build<Storage>(ParametricWithId<Storage>{id.value()}, key, initialise);
  }

  // Builds the one object of a parameterless type, by `Storage()` or `static Expected<Storage> create(Interner&)`.
  // Waits for another thread that is doing the same. Errors: `already_exists`, `recursive`, and those of `create` and
  // `initialise`, which leave the type unregistered.
  template <class Storage, class Id = Storage, class Initialiser = NoInitialiser>
    requires(!std::same_as<std::remove_cvref_t<Initialiser>, TypeId>)
  [[nodiscard]] Expected<const Storage*> register_singleton(Initialiser&& initialise = {}) {
    return build_singleton<Storage>(Singleton<Storage, Id>{}, initialise);
  }

  template <class Storage, class Initialiser = NoInitialiser>
  [[nodiscard]] Expected<const Storage*> register_singleton(std::same_as<TypeId> auto id,
                                                            Initialiser&& initialise = {}) {
    return build_singleton<Storage>(SingletonWithId<Storage>{id.value()}, initialise);
  }

  // The object of a parameterless type, or `not_found` until its registration has succeeded. Lock-free on a hit.
  template <class Storage, class Id = Storage>
  [[nodiscard, gnu::always_inline]] Expected<const Storage*> singleton() const {
    using namespace detail::interning;
    const Singleton<Storage, Id> name;
    const Header* entry = shortcuts_.find(name.info());
    if (entry != nullptr && entry->fingerprint != no_fingerprint) [[likely]] {
      return Node<Storage, NoKey>::object_of(*entry);
    }
    entry = find_singleton_and_add_shortcut(name);
    if (entry == nullptr) return unregistered(name);
    return Node<Storage, NoKey>::object_of(*entry);
  }

  template <class Storage>
  [[nodiscard]] Expected<const Storage*> singleton(std::same_as<TypeId> auto id) const {
    const SingletonWithId<Storage> name{id.value()};
    const Header* entry = find_singleton(name);
    if (entry == nullptr) return unregistered(name);
    return detail::interning::Node<Storage, detail::interning::NoKey>::object_of(*entry);
  }

 private:
  using Claim = detail::interning::Claim;
  using Header = detail::interning::Header;
  template <class Storage, class Key>
  using KeptKey = typename detail::interning::Node<Storage, Key>::KeptKey;

  static constexpr std::size_t singleton_hash = 0;

  template <class Storage, class Key = std::remove_cvref_t<typename Storage::Key>>
  [[gnu::always_inline]] Expected<const Storage*> find_or_build(auto name, auto& key, auto& initialise) {
    const std::size_t hash = Storage::hash(std::as_const(key));
    if (const Storage* found = find<Storage, Key>(name, hash, key)) [[likely]] {
      return found;
    }
    if constexpr (detail::interning::MoveOnlyKey<Key>) {
      auto kept = std::make_unique<const Key>(std::move(key));
      const Key& stable_key = *kept;
      return get_missing<Storage, Key>(name, hash, stable_key, std::move(kept), initialise);
    } else {
      return get_missing<Storage, Key>(name, hash, key, {}, initialise);
    }
  }

  template <class Storage, class Key>
  [[nodiscard, gnu::always_inline]] const Storage* find(auto name, std::size_t hash, const Key& key) const {
    using namespace detail::interning;
    const TypeCode type = types_.find(name);
    if (type == unknown_type) [[unlikely]] {
      return nullptr;
    }
    const auto matches = [&](const Header& other)
                             __attribute__((always_inline)) { return Node<Storage, Key>::holds(other, key); };
    const Header* entry = store_.find(fingerprint_of(type, hash), matches);
    return entry != nullptr ? Node<Storage, Key>::object_of(*entry) : nullptr;
  }

  template <class Storage, class Key>
  [[gnu::noinline]] Expected<const Storage*> get_missing(auto name, std::size_t hash, const Key& key,
                                                         KeptKey<Storage, Key> kept, auto& initialise) {
    using namespace detail::interning;
    const TypeCode type = types_.resolve(name);
    if (type == unknown_type) return unregistered(name);
    Claim claim(store_, fingerprint_of(type, hash), std::addressof(key), operations_of<Storage, Key>);
    const Claim::Outcome outcome = claim.acquire();
    if (outcome == Claim::Outcome::exists) return Node<Storage, Key>::object_of(claim.entry());
    if (outcome != Claim::Outcome::granted) return claim_error(outcome, name.text());
    return build<Storage, Key>(claim, kept, initialise, key);
  }

  template <class Storage>
  Expected<const Storage*> build_singleton(auto name, auto& initialise) {
    using namespace detail::interning;
    NoKey key;
    Claim claim(store_, fingerprint_of(types_.add(name), singleton_hash), &key, operations_of<Storage, NoKey>);
    const Claim::Outcome outcome = claim.acquire();
    if (outcome != Claim::Outcome::granted) return claim_error(outcome, name.text());
    Expected<const Storage*> built = build<Storage, NoKey>(claim, key, initialise);
    if (built && std::same_as<decltype(name.id), NoId>) add_shortcut(name.info(), claim.entry());
    return built;
  }

  const Header* find_singleton(auto name) const {
    using namespace detail::interning;
    const TypeCode type = types_.resolve(name);
    if (type == unknown_type) return nullptr;
    return store_.find(fingerprint_of(type, singleton_hash), [](const Header&) { return true; });
  }

  [[gnu::cold, gnu::noinline]] const Header* find_singleton_and_add_shortcut(auto name) const {
    const Header* entry = find_singleton(name);
    if (entry != nullptr) add_shortcut(name.info(), *entry);
    return entry;
  }

  [[gnu::cold]] void add_shortcut(const std::type_info& id, const Header& entry) const {
    const std::lock_guard lock(shortcuts_mutex_);
    if (shortcuts_.find(id) != nullptr) return;
    try {
      shortcuts_.make_room();
    } catch (const std::bad_alloc&) {
      return;  // the store has the object all the same
    }
    shortcuts_.insert(id, {}, &entry);
  }

  // `kept` is taken only on success: other callers compare with it until the claim ends.
  template <class Storage, class Key, class Initialiser, class... Parameters>
  Expected<const Storage*> build(Claim& claim, KeptKey<Storage, Key>& kept, Initialiser& initialise,
                                 const Parameters&... parameters) {
    using Node = detail::interning::Node<Storage, Key>;
    const auto discard = [](Node* node) { node->destroy_members(); };
    std::unique_ptr<Node, decltype(discard)> node;
    if constexpr (requires { Storage::create(*this, parameters...); }) {
      Expected<Storage> created = Storage::create(*this, parameters...);
      if (!created) return tl::make_unexpected(std::move(created).error());
      node.reset(::new (claim.memory()) Node(std::in_place, [&] { return std::move(*created); }));
    } else {
      node.reset(::new (claim.memory()) Node(std::in_place, [&] { return Storage(parameters...); }));
    }

    if constexpr (std::is_void_v<std::invoke_result_t<Initialiser&, Storage&>>) {
      std::invoke(initialise, node->object);
    } else if (Expected<void> done = std::invoke(initialise, node->object); !done) {
      return tl::make_unexpected(std::move(done).error());
    }

    if constexpr (detail::interning::MoveOnlyKey<Key>) node->kept_key = std::move(kept);
    if constexpr (detail::interning::needs_destruction<Storage, Key>) store_.destroy_later(*node);
    claim.publish(*node);
    return std::addressof(node.release()->object);
  }

  [[gnu::cold, gnu::noinline]] static tl::unexpected<Error> unregistered(auto name) {
    return failure(ErrorCode::not_found, "type " + name.text() + " is not registered");
  }

  [[gnu::cold, gnu::noinline]] static tl::unexpected<Error> claim_error(Claim::Outcome outcome,
                                                                        const std::string& name) {
    const auto error = [&](ErrorCode code, const char* what) { return failure(code, "type " + name + what); };
    if (outcome == Claim::Outcome::exists) return error(ErrorCode::already_exists, " is already registered");
    if (outcome == Claim::Outcome::recursive)
      return error(ErrorCode::recursive, " was asked for the very object that this thread is constructing");
    return error(ErrorCode::not_found, " has no such object, and the interner is being destroyed");
  }

  mutable detail::interning::TypeDirectory types_;
  detail::interning::Store store_;
  // Straight from a parameterless type to its object in the store.
  mutable detail::interning::AddressMap<const Header*> shortcuts_;
  mutable std::mutex shortcuts_mutex_;
};

}  // namespace stressprim
