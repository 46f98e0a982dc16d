// A user's own primitive: a counter that hands out tickets.
#pragma once

#include <atomic>
#include <string>

#include <stressprim/scenarios/check/plugin.hpp>

namespace tally {

using namespace stressprim;

struct Model {
  static void generate(check::Program& program, const check::Shape& shape, engine::Random&) {
    for (auto& calls : program.threads) calls.resize(shape.calls);
  }
  using State = std::int64_t;
  static State initial(const check::Config&) { return 0; }
  static bool step(State& next, const check::Call&, const check::Result& result) { return result.value == next++; }
  static std::string text(const check::Call&) { return "take()"; }
  static std::string text(const check::Call&, const check::Result& result) { return std::to_string(result.value); }
};

template <int (*take)(std::atomic<int>&)>
struct Subject {
  explicit Subject(const check::Program&) {}
  check::Result perform(const check::Call&, std::size_t) {
    check::pause();
    return {.value = take(next)};
  }
  std::atomic<int> next = 0;
};

template <int (*take)(std::atomic<int>&)>
void add(engine::Registry& registry, const char* name, const char* primitive = "tally") {
  registry.add(engine::Implementation{primitive, name, {}, check::subject<Subject<take>>()});
}

}  // namespace tally
