#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/samples.hpp>

namespace stressprim::lazy_config::detail {

struct FirstReadScenario {
  static constexpr const char* name = "first-read";
  enum Kinds { read, parse_error };

  static engine::Scenario describe() {
    return {.name = name,
            .description = "All workers read fresh configs, in the same order, in the form that is missing",
            .kinds = {"read", "parse_error"},
            .params = {form_parameter("typed")}};
  }
};

template <class Adapter>
class FirstRead : public FirstReadScenario {
 public:
  explicit FirstRead(const engine::Setup& setup) : typed_(reads_typed(setup)), samples_(samples_of(setup)) {
    if (!typed_ && !MadeFromValue<Adapter>) throw engine::Unsupported("it cannot be constructed from a value");
  }

  void work(auto& probe) {
    const std::function<void()> reset = [this] { refill(); };
    std::uint64_t errors = 0;
    while (probe.next_round(reset)) {
      probe.repeat(slots_.size(), [&](std::uint64_t i) {
        if (read_missing_form(slots_[i])) return read;
        ++errors;
        return parse_error;
      });
    }
    probe.count("parse_errors", errors);
  }

 private:
  // Enough that the start of a round is a small part of it. Large configs reach that with fewer copies of each.
  static std::size_t configs_per_round(const std::vector<Sample>& samples) {
    constexpr std::size_t most_configs = 256;
    constexpr std::size_t enough_bytes = std::size_t{1} << 20U;
    std::size_t bytes = 0;
    for (const Sample& sample : samples) bytes += sample.text.size();
    return std::min(most_configs, samples.size() * std::max<std::size_t>(enough_bytes / bytes, 1));
  }

  bool read_missing_form(Slot<Adapter>& slot) {
    if (typed_) return read_unchanged_value(slot);
    engine::require(read_text_stamp(*slot.config) == slot.sample.text_stamp, "the text does not match the value");
    return true;
  }

  void refill() {
    for (auto& slot : slots_) {
      const Sample& sample = samples_[filled_++ % samples_.size()];
      typed_ ? slot.fill(sample) : fill_with_value(slot, sample);
    }
  }

  static void fill_with_value([[maybe_unused]] Slot<Adapter>& slot, [[maybe_unused]] const Sample& sample) {
    if constexpr (MadeFromValue<Adapter>) {
      Document value = Document::from_any_text(sample.text);
      slot.sample.text_stamp = stamp_of(value.print());
      slot.config.emplace(std::in_place, std::move(value));
    }
  }

  bool typed_;
  std::vector<Sample> samples_;
  std::vector<Slot<Adapter>> slots_ = std::vector<Slot<Adapter>>(configs_per_round(samples_));
  std::size_t filled_ = 0;
};

}  // namespace stressprim::lazy_config::detail
