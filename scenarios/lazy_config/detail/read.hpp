#pragma once

#include <cstdint>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/samples.hpp>

namespace stressprim::lazy_config::detail {

struct ReadScenario {
  static constexpr const char* name = "read";
  enum Kinds { read, parse_error };

  static engine::Scenario describe() {
    return {.name = name,
            .description = "Every worker reads a form that is already cached",
            .kinds = {"read", "parse_error"},
            .params = {form_parameter("text")}};
  }
};

template <class Adapter>
class Read : public ReadScenario {
 public:
  explicit Read(const engine::Setup& setup) : typed_(reads_typed(setup)), slots_(slots_of<Adapter>(setup)) {
    if (!typed_) return;
    for (auto& slot : slots_) read_unchanged_value(slot);
  }

  void work(auto& probe) { typed_ ? read_values(probe) : read_texts(probe); }

  void finish(engine::Counters& /*counters*/) {
    for (auto& slot : slots_) {
      engine::require(text_of(*slot.config) == slot.sample.text, "supplied text did not come back verbatim");
    }
  }

 private:
  [[gnu::noinline, gnu::aligned(64)]] void read_texts(auto& probe) {
    Circuit circuit(slots_, probe);
    probe.loop([&](std::uint64_t) {
      auto& slot = circuit.next();
      const std::uint64_t stamp = read_text_stamp(*slot.config);
      engine::require(stamp == slot.sample.text_stamp, "a read gave text that was not supplied");
      return read;
    });
  }

  [[gnu::noinline, gnu::aligned(64)]] void read_values(auto& probe) {
    Circuit circuit(slots_, probe);
    std::uint64_t errors = 0;
    probe.loop([&](std::uint64_t) {
      if (read_unchanged_value(circuit.next())) return read;
      ++errors;
      return parse_error;
    });
    probe.count("parse_errors", errors);
  }

  bool typed_;
  std::vector<Slot<Adapter>> slots_;
};

}  // namespace stressprim::lazy_config::detail
