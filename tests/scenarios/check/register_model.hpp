// Registers, one for each key, that start at 0.
#pragma once

#include <string>

#include <stressprim/scenarios/check/history.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::check {

struct RegisterModel {
  enum Op { read, write, increment };
  static constexpr Features can_increment = 1;
  static std::vector<Feature> features() { return {{can_increment, "increment"}}; }

  static void generate(Program& program, const Shape& shape, engine::Random& random) {
    std::int64_t value = 0;
    for (auto& calls : program.threads) {
      for (std::size_t i = 0; i < shape.calls; ++i) {
        calls.push_back({.op = static_cast<int>(random.below(shape.has(can_increment) ? 3 : 2)),
                         .value = value += 100,
                         .failing_allocation = shape.allocation_failure && random.chance(0.2)});
      }
    }
    program.after.push_back({.op = read});
  }

  using State = std::int64_t;
  static State initial(const Config&) { return 0; }
  static bool step(State& held, const Call& call, const Result& result) {
    if (result.status == out_of_memory) return true;
    if (call.op == write) held = call.value;
    if (call.op == increment) ++held;
    return call.op == write || result.value == held;
  }
  static bool reads_only(const Call& call, const Result&) { return call.op == read; }
  static std::int64_t partition(const Call& call) { return call.key; }

  static std::string text(const Call& call) {
    return call.op == write ? "write(" + std::to_string(call.value) + ")" : call.op == read ? "read()" : "increment()";
  }
  static std::string text(const Call& call, const Result& result) {
    return call.op == write ? "" : std::to_string(result.value);
  }
};

}  // namespace stressprim::check
