// The timed scenarios, and the limit that `micro` shows.
#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <utility>

#include <stressprim/scenarios/lazy_config/detail/workloads.hpp>
#include <stressprim/scenarios/lazy_config/input.hpp>

namespace stressprim::lazy_config {

// Both forms, with nothing to guard them.
class Unsynchronised {
 public:
  explicit Unsynchronised(std::string text) : text_(std::move(text)), value_(detail::Document::from_any_text(text_)) {}

  void read_text(auto visit) {
    forget_memory();
    visit(std::string_view(text_));
  }

  template <class T>
  bool read(auto visit) {
    forget_memory();
    visit(value_);
    return true;
  }

 private:
  // Or the compiler would read once, before the loop.
  static void forget_memory() { std::atomic_signal_fence(std::memory_order_seq_cst); }

  std::string text_;
  detail::Document value_;
};

inline void add_scenarios(engine::Registry& registry) {
  for (engine::Scenario scenario : {detail::ReadScenario::describe(), detail::FirstReadScenario::describe(),
                                    detail::UpdateScenario::describe(), detail::CompareScenario::describe()}) {
    scenario.primitive = detail::primitive_name;
    scenario.input = engine::InputUse::optional;
    scenario.load = &load_configs;
    registry.add(std::move(scenario));
  }
  detail::add_read_micros<Unsynchronised>(registry, "unsynchronised");
}

}  // namespace stressprim::lazy_config
