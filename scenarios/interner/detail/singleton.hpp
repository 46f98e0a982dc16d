// `singleton`: lookups of parameterless types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <stressprim/scenarios/interner/detail/objects.hpp>

namespace stressprim::interner::detail {

inline engine::Scenario describe_singleton() {
  return {.primitive = primitive_name,
          .name = "singleton",
          .description = "Lookups of four parameterless types",
          .kinds = {"hit"}};
}

template <class A>
class Singletons {
 public:
  explicit Singletons(const engine::Setup& /*setup*/ = {}) {
    for (std::size_t turn = 0; turn < type_count; ++turn) {
      with_type(turn, [&](auto type) {
        using T = Plain<type()>;
        const auto initialise = [turn](T& object) { object.stamp = turn + 1; };
        engine::require(interner_.template register_singleton<T>(initialise),
                        "the first registration of a singleton was refused");
      });
    }
  }

  template <class Probe>
  void work(Probe& probe) {
    probe.loop([&](std::uint64_t turn) __attribute__((always_inline)) {
      look_up(turn);
      return engine::Kind{0};
    });
  }

  [[gnu::always_inline]] void look_up(std::uint64_t turn) {
    with_type(turn, [&](auto type) __attribute__((always_inline)) {
      const Plain<type()>* object = interner_.template singleton<Plain<type()>>();
      engine::require(object != nullptr && object->stamp == type() + 1, "a singleton was missing, or of another type");
    });
  }

 private:
  template <std::size_t Type>
  struct Plain : Pinned {
    std::uint64_t stamp = 0;
    std::array<std::uint64_t, 5> padding{};
  };

  alignas(stressprim::detail::cache_line) A interner_;
};

}  // namespace stressprim::interner::detail
