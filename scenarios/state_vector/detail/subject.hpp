// Performs the model's calls on an adapter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <stressprim/scenarios/check/plugin.hpp>
#include <stressprim/scenarios/state_vector/detail/calls.hpp>

namespace stressprim::state_vector::detail {

template <class Vector>
class Subject {
 public:
  static constexpr check::Features features = features_of<Vector>;

  explicit Subject(const check::Program& program)
      : id_count_(program.config.settings[id_count]),
        stride_(program.config.settings[id_stride]),
        vector_(make(static_cast<std::size_t>(program.config.settings[reserved_ids]))) {}

  check::Result perform(const check::Call& call, std::size_t thread) {
    if (call.op == op_snapshot) return take_snapshot(thread, 0);
    if (call.op == op_index) return index(call);
    if (call.op == op_reserve) return reserve(call);
    if (!executions_[thread]) {
      check::nested({.op = op_snapshot}, [&] { return take_snapshot(thread, 0); });
      check::split({.status = check::skipped}, call);
    }
    check::Result result = perform_in(*executions_[thread], call);
    result.other = static_cast<std::int64_t>(thread);
    return result;
  }

  // Whatever a snapshot has returned must be unchanged at its end.
  void leave(std::size_t thread) {
    if (!executions_[thread]) return;
    for (const auto& [pointer, stored] : executions_[thread]->returned) {
      check::expect((*pointer).read() == stored, "a value changed while a snapshot that had returned it was alive");
    }
    executions_[thread].reset();
  }

 private:
  using Pointer = PointerOf<Vector>;
  struct Thrown {};

  // A stored value is its id times this, plus the model's value.
  static constexpr std::int64_t id_weight = largest_value + 1;

  struct Execution {
    Execution(Vector& vector, std::size_t owner) : snapshot(vector.snapshot()), thread(owner) {}

    SnapshotOf<Vector> snapshot;
    std::size_t thread;
    std::vector<std::pair<Pointer, std::int64_t>> returned;
  };

  static Vector make([[maybe_unused]] std::size_t room) {
    if constexpr (has<Vector>(built_with_room)) {
      if (room != 0) return Vector(room);
    }
    return Vector();
  }

  static std::size_t id_of(const check::Call& call) { return static_cast<std::size_t>(call.key); }

  // Within one recorded call for each id from the nth on.
  check::Result take_snapshot(std::size_t thread, std::int64_t nth) {
    if (nth + 1 < id_count_) {
      const check::Call for_next_id{.op = op_snapshot, .key = (nth + 1) * stride_};
      return check::nested(for_next_id, [&] { return take_snapshot(thread, nth + 1); });
    }
    leave(thread);
    executions_[thread].emplace(vector_, thread);
    return {.other = static_cast<std::int64_t>(thread)};
  }

  check::Result perform_in(Execution& execution, const check::Call& call) {
    if (call.op == op_get_or_create) return get_or_create(execution, call);
    if (call.op == op_erase) return erase(execution, call);
    if (call.op == op_create_largest_id) {
      const auto create = [] { return std::optional<check::Tracked>(std::in_place, 0); };
      return {.status = vector_.get_or_create(execution.snapshot, SIZE_MAX, create) ? ok : absent};
    }
    return keep(execution, call, failing(call, [&] { return vector_.get(execution.snapshot, id_of(call)); }));
  }

  check::Result get_or_create(Execution& execution, const check::Call& call) {
    const auto create = [&] { return run_creator(execution, call); };
    try {
      return keep(execution, call,
                  failing(call, [&] { return vector_.get_or_create(execution.snapshot, id_of(call), create); }));
    } catch (const Thrown&) {
      return {.status = absent};
    }
  }

  std::optional<check::Tracked> run_creator(Execution& execution, const check::Call& call) {
    const check::FailingAllocation shield;
    check::Call rest = call;
    rest.op = op_finish_creation;
    check::split({.status = creator_started}, rest);
    check::cover("creators");
    if (call.mode == fails) return std::nullopt;
    if (call.mode == throws) throw Thrown();
    if (call.mode == slow) check::pause();
    if (call.mode == outlasts_others) check::outlast_others();
    if (call.mode == nests) create_next_id(execution, call);
    if (call.mode == asks_for_itself) ask_for_own_id(call);
    return check::Tracked(call.key * id_weight + call.value);
  }

  void create_next_id(Execution& execution, const check::Call& outer) {
    const check::Call inner{.op = op_get_or_create, .key = outer.key + stride_, .value = outer.other};
    check::nested(inner, [&] { return perform(inner, execution.thread); });
  }

  // Through a new snapshot, which cannot see an erased value.
  void ask_for_own_id(const check::Call& call) {
    auto snapshot = vector_.snapshot();
    const auto create = [] { return std::optional<check::Tracked>(std::in_place, 0); };
    check::expect(!vector_.get_or_create(snapshot, id_of(call), create), "a creator got a value for its own id");
  }

  check::Result erase([[maybe_unused]] Execution& execution, [[maybe_unused]] const check::Call& call) {
    if constexpr (HasErase<Vector>) {
      if (!failing(call, [&] { return vector_.erase(execution.snapshot, id_of(call)); })) {
        return {.status = absent};
      }
      check::cover("erasures");
    }
    return {};
  }

  check::Result index([[maybe_unused]] const check::Call& call) {
    if constexpr (HasIndex<Vector>) return read(call, vector_[id_of(call)]);
    return {.status = check::skipped};
  }

  check::Result reserve([[maybe_unused]] const check::Call& call) {
    if constexpr (HasReserve<Vector>) failing(call, [&] { vector_.reserve(id_of(call)); });
    return {};
  }

  static auto failing(const check::Call& call, auto&& operation) {
    const check::FailingAllocation failure(call);
    return operation();
  }

  static check::Result read(const check::Call& call, const auto& found) {
    if (!found) return {.status = absent};
    const std::int64_t stored = (*found).read();
    check::expect(stored / id_weight == call.key, "an id gave another id's value");
    return {.value = stored % id_weight};
  }

  static check::Result keep(Execution& execution, const check::Call& call, Pointer found) {
    const check::Result result = read(call, found);
    if (found) execution.returned.emplace_back(std::move(found), call.key * id_weight + result.value);
    return result;
  }

  std::int64_t id_count_;
  std::int64_t stride_;
  Vector vector_;
  std::array<std::optional<Execution>, check::max_program_threads> executions_;
};

}  // namespace stressprim::state_vector::detail
