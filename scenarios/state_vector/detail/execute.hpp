#pragma once

#include <cstdint>

#include <stressprim/scenarios/state_vector/detail/value.hpp>

namespace stressprim::state_vector::detail {

template <class Vector>
[[gnu::always_inline]] inline void execute_once(Vector& vector, const Executions::Ids& ids) {
  auto snapshot = vector.snapshot();
  for (const std::uint32_t id : ids) require_value(vector.get(snapshot, id), id);
}

template <class Vector>
class Execute {
 public:
  static engine::Scenario describe() {
    return {.primitive = primitive_name,
            .name = "execute",
            .description = "An operation is one snapshot and 16 reads of values that exist",
            .kinds = {"execute"},
            .params = {ids_parameter(1024)}};
  }

  explicit Execute(const engine::Setup& setup) : executions_(setup.params.size("ids"), setup.seed) {
    create_all(vector_, setup.params.size("ids"));
  }

  template <class Probe>
  void work(Probe& probe) {
    const auto ids_of = executions_.for_worker(probe.worker());
    probe.loop([&](std::uint64_t i) __attribute__((always_inline)) {
      execute_once(vector_, ids_of(i));
      return engine::Kind{0};
    });
  }

 private:
  Executions executions_;
  Vector vector_;
};

}  // namespace stressprim::state_vector::detail
