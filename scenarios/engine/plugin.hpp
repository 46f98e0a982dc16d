// What every plugin is written against. Each primitive's own plugin.hpp includes it.
//
// A new scenario is a description and a workload:
//
//   template <class Counter>
//   class Increment {
//    public:
//     static engine::Scenario describe() {
//       return {.primitive = "counter", .name = "increment", .description = "Every worker adds", .kinds = {"add"}};
//     }
//     explicit Increment(const engine::Setup&) {}    // once per repetition, not timed
//     template <class Probe>
//     void work(Probe& probe) {                      // on every worker at once
//       const auto done = probe.loop([&](std::uint64_t) { counter_.add(); return engine::Kind{0}; });
//       probe.count("added", done);
//     }
//     void finish(engine::Counters& counters) {      // optional; after the workers, not timed
//       engine::require(counter_.read() == counters["added"], "an increment was lost");
//     }
//    private:
//     Counter counter_;
//   };
//
//   STRESSPRIM_PLUGIN(registry) {
//     registry.add(engine::Primitive{.name = "counter", .description = "A shared counter"});
//     registry.add(Increment<Mine>::describe());
//     registry.add(engine::Implementation{.primitive = "counter", .name = "mine"});
//     engine::add_workload<Increment<Mine>>(registry, "counter", "increment", "mine");
//   }
//
// A plugin needs no symbol of the program: all that it uses is in headers or behind a virtual call.
#pragma once

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/detail/input.hpp>
#include <stressprim/scenarios/engine/detail/params.hpp>
#include <stressprim/scenarios/engine/detail/probe.hpp>
#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/engine/detail/registry.hpp>
#include <stressprim/scenarios/engine/detail/workload.hpp>

// Opens the function that registers what a plugin offers. One per plugin.
#define STRESSPRIM_PLUGIN(registry)                                              \
  extern "C" [[gnu::visibility("default")]] int stressprim_plugin_interface() {  \
    return ::stressprim::engine::interface_version;                              \
  }                                                                              \
  extern "C" [[gnu::visibility("default")]] unsigned stressprim_plugin_build() { \
    return ::stressprim::engine::build_traits;                                   \
  }                                                                              \
  extern "C" [[gnu::visibility("default")]] void stressprim_plugin_register(::stressprim::engine::Registry& registry)
