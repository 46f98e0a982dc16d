#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <stressprim/scenarios/state_vector/detail/value.hpp>

namespace stressprim::state_vector::detail {

template <class Vector>
class Fill {
 public:
  static engine::Scenario describe() {
    return {.primitive = primitive_name,
            .name = "fill",
            .description = "Workers share out the ids of a fresh vector; an operation is one snapshot and one creation",
            .kinds = {"create"},
            .params = {ids_parameter(10'000),
                       {.name = "order",
                        .description = "Whether each worker has a range of ids, or a random share",
                        .initial = std::string("ascending"),
                        .choices = {std::string("ascending"), std::string("shuffled")}}}};
  }

  explicit Fill(const engine::Setup& setup) : ids_(ascending_ids(setup.params.size("ids"))) {
    if (setup.params.text("order") == "shuffled") engine::Random(setup.seed).shuffle(ids_);
  }

  template <class Probe>
  void work(Probe& probe) {
    const std::size_t first = ids_.size() * probe.worker() / probe.workers();
    const std::size_t end = ids_.size() * (probe.worker() + 1) / probe.workers();
    while (probe.next_round([this] { start_round(); })) {
      probe.repeat(end - first, [&](std::uint64_t i) {
        create(ids_[first + i]);
        return engine::Kind{0};
      });
    }
  }

  void finish(engine::Counters&) { check_round(); }

 private:
  void create(std::size_t id) {
    int creations = 0;
    auto snapshot = vector_->snapshot();
    const auto counted_creator = [&] {
      ++creations;
      return creator_of(id)();
    };
    require_value(vector_->get_or_create(snapshot, id, counted_creator), id);
    engine::require(creations == 1, "a new id's creator did not run exactly once");
  }

  void check_round() {
    if (vector_) require_all(*vector_, ids_.size());
  }

  void start_round() {
    check_round();
    vector_.emplace();
  }

  std::vector<std::uint32_t> ids_;
  std::optional<Vector> vector_;
};

}  // namespace stressprim::state_vector::detail
