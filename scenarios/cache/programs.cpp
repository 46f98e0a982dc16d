// Generates programs over the whole contract, as far as a cache declares it.
#include <algorithm>

#include <stressprim/scenarios/cache/model.hpp>

namespace stressprim::cache {
namespace {

using namespace detail;

// No thread shares these: one is for the creator that outlasts the others, one for the last insertion.
constexpr std::int64_t slow_key = key_limit - 2;
constexpr std::int64_t fresh_key = key_limit - 1;
// A call may be recorded as four: its own two steps and those of a nested call.
constexpr std::size_t most_calls = check::max_recorded_calls / 4 - 1;

class ProgramWriter {
 public:
  ProgramWriter(const check::Shape& shape, engine::Random& random)
      : shape_(shape),
        random_(random),
        keys_(1 + below(shape.small ? 3 : slow_key)),
        resizes_(random.chance(0.4)),
        invalidates_(draws(invalidates, 0.4)) {}

  void write(check::Program& program) {
    program.config.settings[0] = random_.chance(0.05) ? least_capacity() : 1 + below(keys_);
    program.config.settings[1] = invalidates_ ? 1 : 0;
    const std::int64_t filled = below(keys_ + 1);
    for (std::int64_t key = 0; key < filled; ++key) program.before.push_back(creation(key, alone));
    for (auto& calls : program.threads) {
      for (std::size_t count = std::min(shape_.calls, most_calls); count > 0; --count) calls.push_back(any_call());
      for (check::Call& call : calls) call.mode |= mode_if(invalidates_, among_invalidations);
    }
    if (shape_.has(independent_creation) && random_.chance(0.05)) {
      program.threads.front().push_back(creation(slow_key, creator_outlasts));
    }
    write_audit(program.after);
    if (shape_.past.kind != check::Past::none) add_past(program);
  }

 private:
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_.below(static_cast<std::uint64_t>(bound)));
  }

  bool draws(check::Features feature, double probability) { return shape_.has(feature) && random_.chance(probability); }
  int mode_if(bool chosen, Mode mode) { return chosen ? mode : 0; }
  std::int64_t least_capacity() const { return shape_.has(exact_capacity) ? 0 : 1; }

  // Values are odd, which leaves the next one to a nested call.
  check::Call creation(std::int64_t key, int mode) {
    return {.op = op_get_or_create, .key = key, .value = last_value_ += 2, .mode = mode};
  }

  check::Call any_creation() {
    check::Call call = creation(below(keys_), mode_if(random_.chance(0.2), reader_pauses));
    call.mode |= mode_if(random_.chance(0.3), creator_pauses);
    if (draws(creators_may_fail, 0.25)) call.mode |= random_.chance(0.3) ? creator_throws : creator_fails;
    // Nesting goes up the keys, so creators never wait for each other in a circle.
    if (call.key + 1 < keys_ && draws(nested_creation, 0.25)) {
      call.mode |= creator_nests;
      call.other = call.key + 1 + below(keys_ - call.key - 1);
    } else if (draws(detects_recursion, 0.05)) {
      call.mode |= creator_nests;
      call.other = call.key;
    }
    if (shape_.allocation_failure && draws(survives_allocation_failure, 0.1)) {
      call.failing_allocation = static_cast<int>(1 + below(4));
    }
    return call;
  }

  check::Call resize(Op op, int mode = 0) {
    return {.op = op, .value = least_capacity() + below(keys_ + 1), .mode = mode};
  }

  check::Call any_call() {
    if (invalidates_ && random_.chance(0.25)) return {.op = op_invalidate, .key = below(keys_)};
    if (resizes_ && draws(can_set_capacity, 0.15)) return resize(op_set_capacity);
    if (resizes_ && draws(can_set_capacity_lazily, 0.08)) return resize(op_set_capacity_lazily);
    if (resizes_ && draws(can_capacity, 0.05)) return {.op = op_capacity};
    if (draws(can_size, 0.03)) return {.op = op_size};
    if (draws(can_get, 0.3))
      return {.op = op_get, .key = below(keys_), .mode = mode_if(random_.chance(0.3), reader_pauses)};
    return any_creation();
  }

  // The model does not know how many of these entries are left, so nothing asks for the size.
  void add_past(check::Program& program) {
    const check::Past& past = shape_.past;
    const auto length = static_cast<std::int64_t>(past.length);
    std::vector<check::Call>& calls = past.kind == check::Past::burst ? program.threads.back() : program.before;
    for (std::int64_t key = key_limit + 1; key <= key_limit + length; ++key) calls.push_back({op_fill, key, key});
    if (past.kind == check::Past::fill) program.config.settings[0] = length + 1 + below(2 * keys_ + 1);
    const auto is_size = [](const check::Call& call) { return call.op == op_size; };
    for (auto& thread : program.threads) std::erase_if(thread, is_size);
    std::erase_if(program.after, is_size);
  }

  // Looks at what is left, and at how it takes one more change.
  void write_audit(std::vector<check::Call>& calls) {
    if (draws(can_set_capacity, 0.2)) calls.push_back(resize(op_set_capacity, alone));
    if (draws(can_set_capacity_lazily, 0.1)) calls.push_back(resize(op_set_capacity_lazily, alone));
    if (random_.chance(0.5)) calls.push_back(creation(fresh_key, alone));
    if (shape_.has(can_size)) calls.push_back({.op = op_size, .mode = alone});
    for (std::int64_t key = 0; key < keys_; ++key) {
      calls.push_back(draws(can_get, 0.8) ? check::Call{.op = op_get, .key = key, .mode = alone}
                                          : creation(key, alone));
    }
  }

  const check::Shape& shape_;
  engine::Random& random_;
  const std::int64_t keys_;
  const bool resizes_;
  const bool invalidates_;
  std::int64_t last_value_ = -1;
};

}  // namespace

void Model::generate(check::Program& program, const check::Shape& shape, engine::Random& random) {
  ProgramWriter(shape, random).write(program);
}

check::Alphabet Model::alphabet(check::Features features) {
  check::Alphabet alphabet{{{.settings = {1}}, {.settings = {2}}}, {{op_get_or_create, 0}, {op_get_or_create, 1}}};
  const auto add = [&](check::Features needed, const check::Call& call) {
    if ((features & needed) != 0) alphabet.calls.push_back(call);
  };
  add(can_get, {op_get, 0});
  add(creators_may_fail, {.op = op_get_or_create, .mode = creator_fails});
  add(nested_creation, {.op = op_get_or_create, .mode = creator_nests, .other = 1});
  add(can_set_capacity, {.op = op_set_capacity, .value = 1});
  add(invalidates, {op_invalidate, 0});
  for (check::Config& config : alphabet.configs) config.settings[1] = (features & invalidates) != 0 ? 1 : 0;
  return alphabet;
}

bool Model::complete(check::Program& program) {
  std::int64_t value = -1;
  const auto number = [&](std::vector<check::Call>& calls, int mode) {
    for (check::Call& call : calls) {
      if (call.op == op_get_or_create) call.value = value += 2;
      call.mode |= mode;
    }
  };
  if (program.config.has(can_size)) program.after.push_back({op_size});
  for (const std::int64_t key : {0, 1})
    program.after.push_back({program.config.has(can_get) ? op_get : op_get_or_create, key});
  number(program.before, alone);
  for (auto& calls : program.threads) number(calls, has_invalidations(program.config) ? among_invalidations : 0);
  number(program.after, alone);
  return true;
}

}  // namespace stressprim::cache
