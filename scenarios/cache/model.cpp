#include <algorithm>
#include <bit>

#include <stressprim/scenarios/cache/model.hpp>

// Evictions are put off until a result shows one, or until a step could end the right to them. That keeps the number
// of states small, and allows the same histories.
//
// A guarantee only ever rules steps out: a cache that does not declare one may keep it all the same.

namespace stressprim::cache {
namespace {

using namespace detail;
using State = Model::State;
using Next = check::Next<State>;

bool promises(const State& state, check::Features any_of) { return (state.features & any_of) != 0; }
bool is_doomed(const check::Call& call) { return has_mode(call, creator_fails | creator_throws); }
bool is_failure(const check::Result& result) { return result.status == returned_error || result.status == threw; }
std::uint64_t bit_of(std::int64_t value) { return std::uint64_t{1} << (static_cast<std::uint64_t>(value) % 64); }

auto& slot_of(auto& state, const check::Call& call) { return state.slots.at(static_cast<std::size_t>(call.key)); }

int reservation(const State& state, const check::Call& call) {
  return is_doomed(call) && promises(state, failure_keeps_entries) ? 0 : 1;
}

std::int64_t ready_count(const State& state) {
  return std::ranges::count_if(state.slots, [](const Model::Slot& slot) { return slot.ready != 0; });
}

bool is_overfull(const State& state) { return ready_count(state) + state.reserved > state.capacity; }

// Calls `visit` with every state that evictions among the keys from `first` on could leave.
void for_each_eviction(const State& state, const auto& visit, std::size_t first = 0) {
  visit(state);
  if (!promises(state, exact_capacity) || !is_overfull(state)) return;
  for (std::size_t key = first; key < state.slots.size(); ++key) {
    if (state.slots[key].ready == 0) continue;
    State smaller = state;
    smaller.slots[key].ready = 0;
    for_each_eviction(smaller, visit, key + 1);
  }
}

// Makes the call's key absent, if it is or may have been evicted.
bool evict_key(State& state, const check::Call& call) {
  if (slot_of(state, call).ready != 0 && promises(state, exact_capacity) && !is_overfull(state)) return false;
  slot_of(state, call).ready = 0;
  return true;
}

// A waiter gets its value once that is ready, so that later calls must find it too. Only at capacity 0, where nothing
// is found, does it take the value straight from the creator.
bool may_give(const State& state, const check::Call& call, std::int64_t value) {
  const Model::Slot& slot = slot_of(state, call);
  if (value == 0) return false;
  if ((slot.possible & bit_of(value)) != 0) return true;
  return state.capacity != 0 ? slot.ready == value : slot.pending == value && slot.doomed == 0;
}

// Those who wait for a creation that is invalidated get its value, though it is never ready.
void give(const State& state, const check::Call& call, std::int64_t value, Next& next) {
  if (may_give(state, call, value)) return next(state);
  const Model::Slot& slot = slot_of(state, call);
  if (!state.has_invalidations || value == 0 || slot.pending != value || slot.doomed != 0) return;
  State after = state;
  slot_of(after, call).taken_early = true;
  next(after);
}

State with_creation(State state, const check::Call& call) {
  Model::Slot& slot = slot_of(state, call);
  state.reserved += reservation(state, call);
  if (is_doomed(call)) ++slot.doomed;
  if (promises(state, single_flight)) {
    slot.pending = static_cast<std::int32_t>(call.value);
  } else if (!is_doomed(call)) {
    slot.possible |= bit_of(call.value);
  }
  return state;
}

void start_creating(State state, const check::Call& call, Next& next) {
  slot_of(state, call).invalidated &= ~bit_of(call.value);  // in a long program, two values share a bit
  // At capacity 0 a creation passes the cache by, unless its caller had seen an earlier capacity.
  if (state.capacity == 0) next(promises(state, single_flight) ? state : with_creation(state, call));
  State after = state;
  if (slot_of(state, call).pending == 0 && evict_key(after, call)) next(with_creation(after, call));
}

void get_or_create(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  if (result.status == creating) return start_creating(state, call, next);
  const Model::Slot& slot = slot_of(state, call);
  const bool is_claimed = slot.pending != 0 || !promises(state, single_flight);
  const bool may_fail = slot.doomed != 0 || (is_claimed && has_mode(call, from_own_creator));
  if (!is_failure(result)) return give(state, call, result.value, next);
  if (may_fail) next(state);
}

State without_creation(State state, const check::Call& call) {
  Model::Slot& slot = slot_of(state, call);
  state.reserved -= reservation(state, call);
  if (is_doomed(call)) --slot.doomed;
  slot.pending = 0;
  if (promises(state, exact_capacity)) slot.possible &= ~bit_of(call.value);
  return state;
}

State with_value(State state, const check::Call& call) {
  slot_of(state, call).ready = static_cast<std::int32_t>(call.value);
  state.trimmed = has_mode(call, alone) && state.capacity != 0;
  return state;
}

// Without single flight, a creation that overlaps others may replace the key's value, adopt it, or be dropped. So
// may one at capacity 0.
void finish_among_rivals(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  const State after = without_creation(state, call);
  if (result.value == call.value) next(with_value(after, call));
  const bool may_be_dropped = !has_mode(call, alone) || state.capacity == 0;
  if (may_be_dropped && (result.value == call.value || may_give(state, call, result.value))) next(after);
}

void finish_invalidated(State state, const check::Call& call, Next& next) {
  slot_of(state, call).invalidated &= ~bit_of(call.value);
  state.reserved -= reservation(state, call);
  next(state);
}

void finish(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  if (is_doomed(call) ? !is_failure(result) : result.status != done) return;
  const bool single = promises(state, single_flight);
  const bool is_invalidated = (slot_of(state, call).invalidated & bit_of(call.value)) != 0;
  const bool may_adopt = !single && (!is_invalidated || may_give(state, call, result.value));
  if (!may_adopt && !is_doomed(call) && result.value != call.value) return;
  if (is_invalidated) {
    for_each_eviction(state, [&](const State& before) { finish_invalidated(before, call, next); });
  } else if (single && slot_of(state, call).pending != call.value) {
    next(state);  // it passed the cache by
  } else if (is_doomed(call)) {
    for_each_eviction(state, [&](const State& before) { next(without_creation(before, call)); });
  } else if (single) {
    if (!slot_of(state, call).taken_early) next(with_value(without_creation(state, call), call));
  } else {
    for_each_eviction(state, [&](const State& before) { finish_among_rivals(before, call, result, next); });
  }
}

void get(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  if (result.status == done) return give(state, call, result.value, next);
  if (state.capacity == 0) return next(state);
  State after = state;
  const Model::Slot& slot = slot_of(state, call);
  const bool must_wait = slot.pending != 0 && slot.doomed == 0 && promises(state, get_waits);
  if (!must_wait && evict_key(after, call)) next(after);
}

// While other calls run, a size may count pending entries or not, and may be a sum over shards.
void size(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  if (!has_mode(call, alone) || !promises(state, exact_capacity)) {
    if (result.value >= 0) next(state);
    return;
  }
  if (state.trimmed && result.value > state.capacity) return;
  for_each_eviction(state, [&](const State& after) {
    if (ready_count(after) == result.value) next(after);
  });
}

void set_capacity(const State& state, const check::Call& call, Next& next) {
  const auto resize = [&](State after) {
    after.capacity = call.value;
    after.trimmed = call.op == op_set_capacity && has_mode(call, alone);
    next(after);
  };
  call.value > state.capacity ? for_each_eviction(state, resize) : resize(state);
}

// Without single flight, a creation that will fail has no bit, and ends as it would have.
void invalidate(const State& state, const check::Call& call, Next& next) {
  for_each_eviction(state, [&](State after) {
    Model::Slot& slot = slot_of(after, call);
    slot = {.doomed = promises(state, single_flight) ? 0 : slot.doomed,
            .invalidated = slot.invalidated | slot.possible | (slot.pending != 0 ? bit_of(slot.pending) : 0)};
    next(after);
  });
}

std::string key_text(std::int64_t key) { return {static_cast<char>('a' + key)}; }

std::string creator_text(const check::Call& call) {
  std::string text = has_mode(call, creator_outlasts) ? "slowly " : "";
  if (has_mode(call, creator_nests)) text += "use " + key_text(call.other) + " and ";
  if (has_mode(call, creator_throws)) return text + "throw";
  return text + (has_mode(call, creator_fails) ? "fail" : "make " + std::to_string(call.value));
}

}  // namespace

State Model::initial(const check::Config& config) {
  return {.features = config.features,
          .capacity = static_cast<std::int64_t>(initial_capacity(config)),
          .has_invalidations = has_invalidations(config)};
}

void Model::step(const State& state, const check::Call& call, const check::Result& result, Next& next) {
  if (result.status == check::out_of_memory) return next(state);
  switch (call.op) {
    case op_get_or_create:
      return get_or_create(state, call, result, next);
    case op_finish:
      return finish(state, call, result, next);
    case op_get:
      return get(state, call, result, next);
    case op_size:
      return size(state, call, result, next);
    case op_fill: {
      State after = state;
      ++after.reserved;  // for good, since nothing shows its eviction
      return next(after);
    }
    case op_invalidate:
      return invalidate(state, call, next);
    case op_capacity:
      if (result.value == state.capacity) next(state);
      return;
    default:
      return set_capacity(state, call, next);
  }
}

std::uint64_t Model::hash(const State& state) {
  constexpr int bits_per_value = 4;
  auto hash = static_cast<std::uint64_t>(state.capacity);
  for (const Slot& slot : state.slots) {
    hash = std::rotl(hash, bits_per_value) ^ static_cast<std::uint64_t>(slot.ready);
    hash = std::rotl(hash, bits_per_value) ^ static_cast<std::uint64_t>(slot.pending);
  }
  return engine::mix(hash);
}

bool Model::reads_only(const check::Call& call, const check::Result& result) {
  if (has_mode(call, among_invalidations) && result.status == done) return false;  // see `give`
  if (call.op == op_get_or_create) return result.status != creating;
  return call.op == op_get || call.op == op_size || call.op == op_capacity;
}

std::string Model::text(const check::Config& config) { return "capacity " + std::to_string(initial_capacity(config)); }

std::string Model::text(const check::Call& call) {
  switch (call.op) {
    case op_get_or_create:
      return "get_or_create(" + key_text(call.key) + ", " + creator_text(call) + ")";
    case op_finish:
      return "... finish creating " + key_text(call.key);
    case op_get:
      return "get(" + key_text(call.key) + ")";
    case op_invalidate:
      return "invalidate(" + key_text(call.key) + ")";
    case op_size:
      return "size()";
    case op_capacity:
      return "capacity()";
    case op_fill:
      return "get_or_create(key " + std::to_string(call.key) + ")";
    default:
      return (call.op == op_set_capacity ? "set_capacity(" : "set_capacity_lazily(") + std::to_string(call.value) + ")";
  }
}

std::string Model::text(const check::Call& call, const check::Result& result) {
  switch (result.status) {
    case absent:
      return "nothing";
    case creating:
      return "(creator starts)";
    case returned_error:
      return "error";
    case threw:
      return "exception";
    default:
      return call.op >= op_set_capacity ? "done" : std::to_string(result.value);
  }
}

}  // namespace stressprim::cache
