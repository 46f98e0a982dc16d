// The uncontended cost of each operation, on a config of typical size.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/samples.hpp>

namespace stressprim::lazy_config::detail {

// `step` is given two equal configs.
template <class Adapter, class Step>
void add_micro(engine::Registry& registry, const std::string& name, std::string operation, Step step) {
  const auto make = [step]() -> engine::Micro::Loop {
    const std::string text(typical_config);
    return
        [step, mine = std::make_shared<Adapter>(text), other = std::make_shared<Adapter>(text)](std::uint64_t count) {
          Adapter& config = *mine;
          Adapter& twin = *other;
          for (; count != 0; --count) engine::consume(step(config, twin));
        };
  };
  registry.add(engine::Micro{primitive_name, std::move(operation), name, make});
}

template <class Adapter>
void add_read_micros(engine::Registry& registry, const std::string& name) {
  add_micro<Adapter>(registry, name, "read_text", [](Adapter& config, Adapter&) { return read_text_stamp(config); });
  add_micro<Adapter>(registry, name, "read_typed", [](Adapter& config, Adapter&) { return read_value_stamp(config); });
}

template <class Adapter>
void add_micros(engine::Registry& registry, const std::string& name) {
  add_read_micros<Adapter>(registry, name);
  add_micro<Adapter>(registry, name, "apply", [](Adapter& config, Adapter&) {
    return config.template apply<Document>([](Document& value) { return ++value.stamp != 0; });
  });
  if constexpr (HasEquals<Adapter>) {
    add_micro<Adapter>(registry, name, "equals", [](Adapter& config, Adapter& twin) { return config.equals(twin); });
  }
  if constexpr (HasCopyFrom<Adapter>) {
    add_micro<Adapter>(registry, name, "copy", [](Adapter& config, Adapter&) {
      Adapter copy{std::string()};
      copy.copy_from(config);
      return true;
    });
  }
}

}  // namespace stressprim::lazy_config::detail
