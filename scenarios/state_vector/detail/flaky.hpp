#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <stressprim/scenarios/state_vector/detail/value.hpp>

namespace stressprim::state_vector::detail {

template <class Vector>
class Flaky {
 public:
  static engine::Scenario describe() {
    return {.primitive = primitive_name,
            .name = "flaky",
            .description = "Every worker asks for every id of a fresh vector, and retries when its creator fails",
            .kinds = {"hit", "create", "retry"},
            .params = {ids_parameter(1024),
                       {.name = "failure_rate",
                        .description = "The share of creators that fail; half of those throw",
                        .initial = 0.2,
                        .max = 0.99}}};
  }

  explicit Flaky(const engine::Setup& setup)
      : ids_(ascending_ids(setup.params.size("ids"))),
        failure_rate_(setup.params.real("failure_rate")),
        seed_(setup.seed) {
    engine::Random(seed_).shuffle(ids_);
  }

  template <class Probe>
  void work(Probe& probe) {
    Worker worker{engine::Random(seed_, probe.worker() + 1)};
    while (probe.next_round([this] { start_round(); })) {
      probe.repeat(ids_.size(), [&](std::uint64_t i) { return obtain(ids_[i], worker); });
    }
    probe.count("creations", worker.creations);
    probe.count("failures", worker.failures);
  }

  void finish(engine::Counters& counters) {
    if (vector_) require_all(*vector_, ids_.size());
    engine::require(counters["creations"] == static_cast<double>(rounds_ * ids_.size()),
                    "ids were not created exactly once each");
  }

 private:
  enum Kinds { hit, created, retried };
  struct Thrown {};

  struct Worker {
    engine::Random random;
    std::uint64_t creations = 0;
    std::uint64_t failures = 0;
  };

  engine::Kind obtain(std::size_t id, Worker& worker) {
    const Worker before = worker;
    auto snapshot = vector_->snapshot();
    for (std::uint64_t failures = worker.failures; !attempt(snapshot, id, worker);) {
      engine::require(worker.failures == ++failures, "a call failed although its own creator had not");
    }
    if (worker.failures != before.failures) return retried;
    return worker.creations != before.creations ? created : hit;
  }

  bool attempt(auto& snapshot, std::size_t id, Worker& worker) {
    try {
      const auto found = vector_->get_or_create(snapshot, id, [&] { return create(id, worker); });
      if (found) require_value(found, id);
      return static_cast<bool>(found);
    } catch (const Thrown&) {
      return false;
    }
  }

  std::optional<Value> create(std::size_t id, Worker& worker) const {
    const double drawn = worker.random.unit();
    if (drawn >= failure_rate_) {
      ++worker.creations;
      return Value{id};
    }
    ++worker.failures;
    if (drawn < failure_rate_ / 2) throw Thrown();
    return std::nullopt;
  }

  void start_round() {
    if (vector_) require_all(*vector_, ids_.size());
    vector_.emplace();
    ++rounds_;
  }

  std::vector<std::uint32_t> ids_;
  double failure_rate_;
  std::uint64_t seed_;
  std::size_t rounds_ = 0;
  std::optional<Vector> vector_;
};

}  // namespace stressprim::state_vector::detail
