// The configs that a timed scenario works on: those of --input, or else one of typical size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/document.hpp>

namespace stressprim::lazy_config::detail {

// 173 bytes, the median of XLA's own configs.
inline constexpr std::string_view typical_config =
    R"({"queue":"0","waits_for":[],"kernel":{"kind":"tiled_matrix_product","tile":{"rows":"64","columns":"128",)"
    R"("depth":"32"},"stages":3,"warps":16,"scale":0.125},"run_early":false})";

// In the parsed input each config is one of these marks, its text and a line feed.
inline constexpr char json_mark = 'j';
inline constexpr char opaque_mark = 'o';

struct Sample {
  std::string_view text;
  bool parses = true;
  std::uint64_t text_stamp = stamp_of(text);
};

// In an order drawn from the seed.
inline std::vector<Sample> samples_of(const engine::Setup& setup) {
  std::string_view rest(reinterpret_cast<const char*>(setup.input.data()), setup.input.size());
  if (rest.empty()) return {Sample{typical_config}};
  std::vector<Sample> samples;
  while (!rest.empty()) {
    const std::size_t end = rest.find('\n');
    samples.push_back({rest.substr(1, end - 1), rest.front() == json_mark});
    rest.remove_prefix(end + 1);
  }
  engine::Random(setup.seed).shuffle(samples);
  return samples;
}

// A config under test. It has its cache lines to itself, as one inside a larger object would.
template <class Adapter>
struct Slot {
  Sample sample;
  alignas(stressprim::detail::cache_line) std::optional<Adapter> config;

  void fill(const Sample& from) {
    sample = from;
    config.emplace(std::string(from.text));
  }
};

template <class Adapter>
std::vector<Slot<Adapter>> slots_of(const engine::Setup& setup) {
  const std::vector<Sample> samples = samples_of(setup);
  std::vector<Slot<Adapter>> slots(samples.size());
  for (std::size_t index = 0; index < slots.size(); ++index) slots[index].fill(samples[index]);
  return slots;
}

// One worker's way round the items, again and again. Workers start evenly apart.
template <class Item>
class Circuit {
 public:
  Circuit(std::vector<Item>& items, const auto& probe)
      : first_(items.data()), last_(&items.back()), at_(first_ + items.size() * probe.worker() / probe.workers()) {}

  Item& next() {
    at_ = at_ == last_ ? first_ : at_ + 1;
    return *at_;
  }

 private:
  Item* first_;
  Item* last_;
  Item* at_;
};

// Which operation comes next: drawn in advance, into one table that workers enter at different places.
class Draws {
 public:
  Draws(std::uint64_t seed, const auto& draw) : table_(size) {
    engine::Random random(seed, 1);
    for (std::uint8_t& entry : table_) entry = static_cast<std::uint8_t>(draw(random));
  }

  [[nodiscard]] auto for_worker(std::size_t worker) const {
    return [table = table_.data(), start = engine::mix(worker)](std::uint64_t i) { return table[(start + i) % size]; };
  }

 private:
  static constexpr std::size_t size = std::size_t{1} << 16U;

  std::vector<std::uint8_t> table_;
};

inline engine::Parameter form_parameter(std::string initial) {
  return {.name = "form",
          .description = "The form that is read",
          .initial = std::move(initial),
          .choices = {std::string("text"), std::string("typed")},
          .always_in_id = true};
}

inline bool reads_typed(const engine::Setup& setup) { return setup.params.text("form") == "typed"; }

// The stamp of a config's text.
[[gnu::always_inline]] inline std::uint64_t read_text_stamp(auto& config) {
  std::uint64_t stamp = 0;
  config.read_text([&](std::string_view text) { stamp = stamp_of(text); });
  return stamp;
}

// The stamp of a config's value, or this after an error.
inline constexpr std::uint64_t no_value = UINT64_MAX;

[[gnu::always_inline]] inline std::uint64_t read_value_stamp(auto& config) {
  std::uint64_t stamp = 0;
  return config.template read<Document>([&](const Document& value) { stamp = value.stamp; }) ? stamp : no_value;
}

// A typed read of a config that nobody changes. False for the parse error that opaque text must give.
template <class Adapter>
[[gnu::always_inline]] inline bool read_unchanged_value(Slot<Adapter>& slot) {
  const std::uint64_t stamp = read_value_stamp(*slot.config);
  if (stamp == slot.sample.text_stamp) [[likely]]
    return true;
  engine::require(stamp == no_value, "a typed read gave a value that does not match the text");
  engine::require(!slot.sample.parses, "a typed read of valid JSON failed");
  return false;
}

inline std::string text_of(auto& config) {
  std::string copy;
  config.read_text([&](std::string_view text) { copy = text; });
  return copy;
}

}  // namespace stressprim::lazy_config::detail
