#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/samples.hpp>

namespace stressprim::lazy_config::detail {

struct CompareScenario {
  static constexpr const char* name = "compare";
  enum Kinds { equals, copy, move };

  static engine::Scenario describe() {
    return {.name = name,
            .description = "Equality (80%), copies and moves on pairs of configs, in both directions at once",
            .kinds = {"equals", "copy", "move"}};
  }
};

template <class A>
concept Comparable = HasEquals<A> && HasCopyFrom<A> && HasMoveFrom<A>;

// Both configs of a pair hold the same text throughout, so every comparison must say "equal".
template <class Adapter>
class Compare : public CompareScenario {
 public:
  explicit Compare(const engine::Setup& setup) : kinds_(setup.seed, &draw_kind) {
    const std::vector<Sample> samples = samples_of(setup);
    pairs_ = std::vector<Pair>(samples.size());
    for (std::size_t index = 0; index < samples.size(); ++index) {
      for (auto& slot : pairs_[index]) slot.fill(samples[index]);
    }
  }

  void work(auto& probe) {
    Circuit circuit(pairs_, probe);
    const auto kind_at = kinds_.for_worker(probe.worker());
    const std::size_t side = probe.worker() % 2;
    probe.loop([&](std::uint64_t i) {
      Pair& pair = circuit.next();
      const engine::Kind kind = kind_at(i);
      perform(kind, pair[side], *pair[1 - side].config);
      return kind;
    });
  }

  void finish(engine::Counters& /*counters*/) {
    for (Pair& pair : pairs_) {
      for (auto& slot : pair) {
        engine::require(text_of(*slot.config) == slot.sample.text, "a copy or a move changed the text");
      }
    }
  }

 private:
  using Pair = std::array<Slot<Adapter>, 2>;

  static engine::Kind draw_kind(engine::Random& random) {
    constexpr double equality_share = 0.8;
    if (random.chance(equality_share)) return equals;
    return random.below(2) == 0 ? copy : move;
  }

  static void perform(engine::Kind kind, Slot<Adapter>& mine, Adapter& other) {
    if (kind == equals) {
      engine::require(mine.config->equals(other), "equal configs compared unequal");
    } else if (kind == copy) {
      mine.config->copy_from(other);
    } else {
      // From fresh text, or a design that shares storage between copies would never compare a byte again.
      Adapter fresh{std::string(mine.sample.text)};
      mine.config->move_from(fresh);
    }
  }

  std::vector<Pair> pairs_;
  Draws kinds_;
};

}  // namespace stressprim::lazy_config::detail
