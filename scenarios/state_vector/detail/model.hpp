// One id of a state vector as a single thread would see it. Ids share nothing, so each is checked on its own, and the
// taking of a snapshot is recorded once for each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::state_vector::detail {

// A call's `key` is an id, and its `value` what its creator makes. A result's `other` is the calling thread, which
// names the snapshot.
struct Model {
  enum Op {
    snapshot,         // ends the thread's snapshot and takes another
    get_or_create,    // up to the start of its creator, if that runs
    finish_creation,  // the rest of such a call
    get,
    erase,
    index,
    reserve,            // `key` ids
    create_largest_id,  // `key` only says in which id's history it is shown
  };

  // What a creator does. One that nests creates the call's `other` at the next id.
  enum Mode { succeeds, fails, throws, slow, nests, asks_for_itself, outlasts_others };

  enum Status { ok, absent, creator_started };

  enum Feature : check::Features {
    can_erase = 1,
    can_index = 2,
    can_reserve = 4,
    nested_creation = 8,
    independent_creation = 16,
    refuses_huge_ids = 32,
    survives_allocation_failure = 64,
  };

  // A program's ids are 0, stride, 2 * stride and so on.
  enum Setting { id_count, id_stride };

  // Values are from 1 to this at each id, so that a set of them fits in a word.
  static constexpr std::int64_t largest_value = 63;

  struct State {
    std::int64_t value = 0;  // 0 for none
    bool being_created = false;
    std::array<std::uint64_t, check::max_program_threads> erased_since_snapshot{};

    friend bool operator==(const State&, const State&) = default;
  };

  static std::vector<check::Feature> features() {
    return {{can_erase, "erase"},
            {can_index, "indexing"},
            {can_reserve, "reserve"},
            {nested_creation, "nested creation"},
            {independent_creation, "independent creation"},
            {refuses_huge_ids, "huge ids"},
            {survives_allocation_failure, "allocation failure"}};
  }

  static State initial(const check::Config&) { return {}; }
  static std::int64_t partition(const check::Call& call) { return call.key; }

  static bool step(State& state, const check::Call& call, const check::Result& result) {
    if (call.op == finish_creation) return step_finish(state, call, result);
    if (result.status == check::out_of_memory) return true;
    switch (call.op) {
      case snapshot:
        state.erased_since_snapshot[static_cast<std::size_t>(result.other)] = 0;
        return true;
      case get_or_create:
        return result.status == creator_started ? step_start(state) : result.status == ok && may_see(state, result);
      case get:
        return result.status == ok ? may_see(state, result) : state.value == 0;
      case erase:
        return result.status == ok ? step_erase(state) : state.value == 0;
      case index:
        return state.value == (result.status == ok ? result.value : 0);
      case create_largest_id:
        return result.status == absent;
      default:
        return true;
    }
  }

  static bool reads_only(const check::Call& call, const check::Result& result) {
    if (call.op == get_or_create) return result.status != creator_started;
    if (call.op == erase) return result.status != ok;
    return call.op == get || call.op == index;
  }

  static std::string text(const check::Call& call) {
    static constexpr std::array creators{
        "", ", fails", ", throws", ", slow", ", nests", ", asks for itself", ", waits for the other threads"};
    const std::string id = std::to_string(call.key);
    switch (call.op) {
      case snapshot:
        return "snapshot() for id " + id;
      case get_or_create:
        return "get_or_create(" + id + ", " + std::to_string(call.value) +
               creators.at(static_cast<std::size_t>(call.mode)) + ")";
      case finish_creation:
        return "finish creating " + id;
      case get:
        return "get(" + id + ")";
      case erase:
        return "erase(" + id + ")";
      case index:
        return "vector[" + id + "]";
      case reserve:
        return "reserve(" + id + ")";
      default:
        return "get_or_create(SIZE_MAX)";
    }
  }

  static std::string text(const check::Call& call, const check::Result& result) {
    if (result.status == creator_started) return "creator starts";
    if (result.status == absent) return call.op == get || call.op == erase || call.op == index ? "absent" : "failed";
    return call.op == snapshot || call.op == erase || call.op == reserve ? "done" : std::to_string(result.value);
  }

 private:
  static bool may_see(const State& state, const check::Result& result) {
    if (result.value < 1 || result.value > largest_value) return false;
    const std::uint64_t erased = state.erased_since_snapshot[static_cast<std::size_t>(result.other)];
    return result.value == state.value || (erased >> result.value & 1) != 0;
  }

  static bool step_start(State& state) {
    if (state.value != 0 || state.being_created) return false;
    state.being_created = true;
    return true;
  }

  static bool step_finish(State& state, const check::Call& call, const check::Result& result) {
    if (!state.being_created) return false;
    state.being_created = false;
    if (result.status == check::out_of_memory) return true;
    if (call.mode == fails || call.mode == throws) return result.status == absent;
    state.value = call.value;
    return result.status == ok && result.value == call.value;
  }

  static bool step_erase(State& state) {
    if (state.value == 0) return false;
    for (std::uint64_t& erased : state.erased_since_snapshot) erased |= std::uint64_t{1} << state.value;
    state.value = 0;
    return true;
  }
};

}  // namespace stressprim::state_vector::detail
