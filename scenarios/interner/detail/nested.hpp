// `nested`: composite objects, each pointing to two interned parts that it shares with others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <stressprim/scenarios/interner/detail/filling.hpp>

namespace stressprim::interner::detail {

inline engine::Scenario describe_nested() {
  return {.primitive = primitive_name,
          .name = "nested",
          .description = "Lookups of composite objects in a fresh interner, half of them for a new key",
          .kinds = filling_kinds(),
          .params = {keys_parameter("New composites in a round, roughly", keys_per_round),
                     {.name = "parts",
                      .description = "Parts are interned inside the constructor, or before the lookup to form its key",
                      .initial = std::string("inside"),
                      .choices = {std::string("inside"), std::string("before")}}}};
}

struct Parts {
  static constexpr std::uint64_t left_sharers = 2;
  static constexpr std::uint64_t right_sharers = 3;

  template <class A>
  static Parts of(A& interner, std::uint64_t id) {
    return {checked_get<Object<0>>(interner, parameters_of(id / left_sharers)),
            checked_get<Object<1>>(interner, parameters_of(id / right_sharers))};
  }

  static std::size_t needed_by(std::size_t composites) {
    return (composites + left_sharers - 1) / left_sharers + (composites + right_sharers - 1) / right_sharers;
  }

  friend bool operator==(const Parts&, const Parts&) = default;

  const Object<0>* left = nullptr;
  const Object<1>* right = nullptr;
};

template <class A>
struct Composite : Pinned {
  struct Key {
    A* interner;
    std::uint64_t id;
    Parts parts;  // empty if the constructor is to intern them

    friend bool operator==(const Key&, const Key&) = default;
  };

  static std::size_t hash(const Key& key) {
    const auto word = [](const void* part) { return reinterpret_cast<std::uintptr_t>(part); };
    return hash_words(key.id ^ std::rotl(word(key.parts.left), 32), word(key.parts.right));
  }

  explicit Composite(const Key& key) : key(key), parts(key.parts.left ? key.parts : Parts::of(*key.interner, key.id)) {
    ++constructions;
  }
  bool operator==(const Key& other) const { return key == other; }

  Key key;
  Parts parts;
};

template <class A>
class Nested {
 public:
  explicit Nested(const engine::Setup& setup) : inside_(setup.params.text("parts") == "inside"), filling_(setup, 1) {
    if (inside_ && !NestedCreation<A>) {
      throw engine::Unsupported("it does not declare nested_creation; try --set parts=before");
    }
  }

  template <class Probe>
  void work(Probe& probe) {
    const std::size_t composites = filling_.keys();
    const auto prepare_types = [composites](A& interner) {
      prepare<Composite<A>>(interner, composites);
      prepare<Object<0>>(interner, composites / Parts::left_sharers);
      prepare<Object<1>>(interner, composites / Parts::right_sharers);
    };
    const auto get = [inside = inside_](A& interner, std::uint64_t /*turn*/, std::uint64_t id) {
      const typename Composite<A>::Key key{&interner, id, inside ? Parts{} : Parts::of(interner, id)};
      const Composite<A>* composite = interner.template get<Composite<A>>(key);
      engine::require(composite != nullptr && composite->key.id == id && composite->parts.left != nullptr,
                      "get returned nothing, or the composite of another key");
      return composite;
    };
    filling_.work(probe, composites + Parts::needed_by(composites), prepare_types, get);
  }

  void finish(engine::Counters& counters) { filling_.finish(counters); }

 private:
  bool inside_;
  Filling<A> filling_;
};

}  // namespace stressprim::interner::detail
