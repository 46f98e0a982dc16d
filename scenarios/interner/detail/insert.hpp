// `insert`: fills a fresh interner, growth included.
#pragma once

#include <cstdint>

#include <stressprim/scenarios/interner/detail/filling.hpp>

namespace stressprim::interner::detail {

inline engine::Scenario describe_insert() {
  return {.primitive = primitive_name,
          .name = "insert",
          .description = "Lookups in a fresh interner, half of them for a new key",
          .kinds = filling_kinds(),
          .params = {keys_parameter("New keys in a round, roughly", keys_per_round)}};
}

template <class A>
class Insert {
 public:
  explicit Insert(const engine::Setup& setup) : filling_(setup, type_count) {}

  template <class Probe>
  void work(Probe& probe) {
    filling_.work(
        probe, filling_.keys(),
        [this](A& interner) { prepare_objects<Hashing::good>(interner, filling_.most_keys_of_a_type()); },
        [](A& interner, std::uint64_t turn, std::uint64_t id)
            __attribute__((always_inline)) { return get_in_turn<Hashing::good>(interner, turn, parameters_of(id)); });
  }

  void finish(engine::Counters& counters) { filling_.finish(counters); }

 private:
  Filling<A> filling_;
};

}  // namespace stressprim::interner::detail
