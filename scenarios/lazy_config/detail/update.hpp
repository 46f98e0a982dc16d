#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/samples.hpp>

namespace stressprim::lazy_config::detail {

struct UpdateScenario {
  static constexpr const char* name = "update";
  enum Kinds { read, apply };

  static engine::Scenario describe() {
    return {.name = name,
            .description = "Reads, and now and then an apply that drops the cached text",
            .kinds = {"read", "apply"},
            .params = {form_parameter("text"),
                       {.name = "write_share",
                        .description = "The share of operations that are an apply",
                        .initial = 0.01,
                        .max = 1}}};
  }
};

template <class Adapter>
class Update : public UpdateScenario {
 public:
  explicit Update(const engine::Setup& setup)
      : typed_(reads_typed(setup)),
        slots_(slots_of<Adapter>(setup)),
        writes_(setup.seed,
                [share = setup.params.real("write_share")](engine::Random& random) { return random.chance(share); }) {
    // After one change every config has a value, so the mix of work is the same from start to end.
    for (auto& slot : slots_) {
      if (!slot.sample.parses && !KeepsOpaque<Adapter>) {
        throw engine::Unsupported("the input has text that is not strict JSON, and it does not declare keeps_opaque");
      }
      change(slot);
      has_large_config_ = has_large_config_ || slot.sample.text.size() >= large_config_bytes;
    }
  }

  void work(auto& probe) {
    Circuit circuit(slots_, probe);
    const auto is_write = writes_.for_worker(probe.worker());
    std::uint64_t applied = 0;
    const auto operation = [&, typed = typed_](std::uint64_t i) __attribute__((always_inline)) {
      auto& slot = circuit.next();
      if (is_write(i)) [[unlikely]] {
        change(slot);
        ++applied;
        return apply;
      }
      const std::uint64_t stamp = typed ? read_value_stamp(*slot.config) : read_text_stamp(*slot.config);
      engine::require(typed ? stamp > slot.sample.text_stamp && stamp != no_value : stamp != 0,
                      "a read failed, or gave what was there before a finished apply");
      return read;
    };
    if (has_large_config_) {
      loop_one_apply_a_batch(probe, operation);
    } else {
      probe.loop(operation);
    }
    probe.count("applies", applied);
  }

  void finish(engine::Counters& counters) {
    std::uint64_t applied = 0;
    for (auto& slot : slots_) {
      const std::uint64_t stamp = read_value_stamp(*slot.config);
      const std::optional<Document> printed = Document::parse(text_of(*slot.config));
      engine::require(printed && printed->stamp == stamp, "the text is stale after an apply");
      applied += stamp - slot.sample.text_stamp - 1;
    }
    engine::require(static_cast<double>(applied) == counters["applies"], "an apply was lost, or ran twice");
  }

 private:
  static constexpr std::size_t large_config_bytes = std::size_t{16} << 10U;

  // Quick reads make batches long. With dozens of slow applies in it, one would overrun the time and seem to hang.
  [[gnu::noinline]] static void loop_one_apply_a_batch(auto& probe, auto operation) {
    std::uint64_t i = 0;
    for (std::uint64_t done = 0, steps = 0; (steps = probe.next(done)) != 0;) {
      bool applied = false;
      for (done = 0; done < steps && !applied; ++done)
        applied = probe.operation([&] { return operation(i++); }) == apply;
    }
  }

  [[gnu::noinline]] static void change(Slot<Adapter>& slot) {
    const bool applied = slot.config->template apply<Document>([](Document& value) {
      ++value.stamp;
      return true;
    });
    engine::require(applied, "an apply failed");
  }

  bool typed_;
  bool has_large_config_ = false;
  std::vector<Slot<Adapter>> slots_;
  Draws writes_;
};

}  // namespace stressprim::lazy_config::detail
