// Generates programs over the whole contract, as far as a vector declares it.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <stressprim/scenarios/state_vector/model.hpp>

namespace stressprim::state_vector {
namespace {

using namespace detail;

class Generator {
 public:
  Generator(const check::Shape& shape, engine::Random& random)
      : shape_(shape),
        random_(random),
        ids_(1 + draw(shape.small ? 2 : most_ids)),
        stride_(random.chance(0.5) ? 1 : 1 + draw(shape.small ? 4 : widest_stride)) {
    if (shape.past.kind != check::Past::fill) return;
    ids_ = 2 + draw(2);
    stride_ = static_cast<std::int64_t>(shape.past.length) + 1;
  }

  void fill(check::Program& program) {
    program.config.settings[id_count] = ids_;
    program.config.settings[id_stride] = stride_;
    if (shape_.has(built_with_room) && random_.chance(0.25))
      program.config.settings[reserved_ids] = 1 + draw(ids_ * stride_);
    for (std::int64_t nth = 0; nth < ids_; ++nth) {
      if (random_.chance(0.3)) program.before.push_back(creation(nth, succeeds));
      program.after.push_back({.op = op_get, .key = nth * stride_});
    }
    for (auto& calls : program.threads) {
      for (std::size_t i = 0; i < std::min(shape_.calls, most_calls); ++i) calls.push_back(any_call());
    }
    if (shape_.has(independent_creation) && random_.chance(0.05)) add_outlasting_creator(program);
    add_past(shape_.past.kind == check::Past::burst ? program.threads.back() : program.before);
  }

 private:
  static constexpr std::int64_t most_ids = 3;
  static constexpr std::int64_t widest_stride = 1500;  // enough to make a table grow more than once
  // A call is recorded as at most four steps.
  static constexpr std::size_t most_calls = check::max_recorded_calls / 4 - most_ids;

  std::int64_t draw(std::int64_t bound) {
    return static_cast<std::int64_t>(random_.below(static_cast<std::uint64_t>(bound)));
  }

  check::Call any_call() {
    check::Call call = call_on(draw(ids_));
    const bool may_fail = shape_.allocation_failure && shape_.has(survives_allocation_failure);
    if (may_fail && call.op != op_snapshot && random_.chance(0.1)) {
      call.failing_allocation = 1 + static_cast<int>(draw(4));
    }
    return call;
  }

  check::Call call_on(std::int64_t nth) {
    const std::int64_t id = nth * stride_;
    const std::int64_t percent = draw(100);
    if (percent < 40) return creation(nth, any_mode(nth));
    if (percent < 55) return {.op = op_snapshot};
    if (percent < 73 && shape_.has(can_erase)) return {.op = op_erase, .key = id};
    if (percent >= 73 && percent < 81 && shape_.has(can_index)) return {.op = op_index, .key = id};
    if (percent >= 81 && percent < 83 && shape_.has(can_reserve)) return {.op = op_reserve, .key = id + 1};
    if (percent == 83 && shape_.has(refuses_huge_ids)) return {.op = op_create_largest_id, .key = id};
    return {.op = op_get, .key = id};
  }

  Mode any_mode(std::int64_t nth) {
    const bool may_nest = shape_.has(nested_creation);
    switch (draw(10)) {
      case 0:
        return fails;
      case 1:
        return throws;
      case 2:
        return slow;
      case 3:
        return may_nest && nth + 1 < ids_ ? nests : slow;
      case 4:
        return may_nest ? asks_for_itself : succeeds;
      default:
        return succeeds;
    }
  }

  check::Call creation(std::int64_t nth, Mode mode) {
    return {.op = op_get_or_create,
            .key = nth * stride_,
            .value = next_value(nth),
            .mode = mode,
            .other = mode == nests ? next_value(nth + 1) : 0};
  }

  // In a very long program values repeat, which can hide a fault but never invents one.
  std::int64_t next_value(std::int64_t nth) {
    return 1 + values_drawn_[static_cast<std::size_t>(nth)]++ % largest_value;
  }

  // A fill takes the ids between the first two that the threads use.
  void add_past(std::vector<check::Call>& calls) {
    for (std::size_t count = 1; count <= shape_.past.length; ++count) {
      if (shape_.past.kind == check::Past::fill) {
        calls.push_back({.op = op_get_or_create, .key = static_cast<std::int64_t>(count), .value = 1});
      } else if (shape_.has(can_erase) && count % 2 == 1) {
        calls.push_back(creation(0, succeeds));
      } else if (shape_.has(can_erase)) {
        calls.insert(calls.end(), {{.op = op_erase}, {.op = op_snapshot}});
      }
    }
  }

  // At an id of its own, so that nobody has the right to wait for it.
  void add_outlasting_creator(check::Program& program) {
    auto& calls = program.threads[random_.below(program.threads.size())];
    calls.insert(calls.begin(), creation(ids_, outlasts_others));
  }

  const check::Shape& shape_;
  engine::Random& random_;
  std::int64_t ids_;
  std::int64_t stride_;
  std::array<std::int64_t, most_ids + 1> values_drawn_{};
};

}  // namespace

void Model::generate(check::Program& program, const check::Shape& shape, engine::Random& random) {
  Generator(shape, random).fill(program);
}

check::Alphabet Model::alphabet(check::Features features) {
  check::Alphabet alphabet{
      {{.settings = {2, 1}}},
      {{op_get_or_create, 0}, {op_get_or_create, 1}, {.op = op_get_or_create, .mode = fails}, {op_get}, {op_snapshot}}};
  if ((features & can_erase) != 0) alphabet.calls.push_back({op_erase});
  if ((features & can_index) != 0) alphabet.calls.push_back({op_index});
  if ((features & nested_creation) != 0) alphabet.calls.push_back({.op = op_get_or_create, .mode = nests});
  return alphabet;
}

bool Model::complete(check::Program& program) {
  std::int64_t value = 0;
  const auto number = [&](std::vector<check::Call>& calls) {
    for (check::Call& call : calls) {
      if (call.op == op_get_or_create) call.value = ++value;
      if (call.mode == nests) call.other = ++value;
    }
  };
  number(program.before);
  for (auto& calls : program.threads) number(calls);
  program.after = {{op_get, 0}, {op_get, 1}};
  return true;
}

}  // namespace stressprim::state_vector
