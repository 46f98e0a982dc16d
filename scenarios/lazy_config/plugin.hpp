// Registers a lazy config. docs/primitives/lazy-config.md has the further operations and the guarantees.
//
//   struct MyConfig {
//     explicit MyConfig(std::string text);
//     void read_text(auto visit);                   // calls visit(std::string_view)
//     template <class T> bool read(auto visit);     // calls visit(const T&); false for an error
//     template <class T> bool apply(auto change);   // calls bool change(T&); false for an error or if that is false
//   };
//
//   STRESSPRIM_PLUGIN(registry) { stressprim::lazy_config::add<MyConfig>(registry, "mine"); }
#pragma once

#include <string>
#include <utility>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/subject.hpp>

// The twin times nothing, and the JSON parser would double the time to build it.
#ifndef STRESSPRIM_EXPLORE
#include <stressprim/scenarios/lazy_config/detail/workloads.hpp>
#endif

namespace stressprim::lazy_config {

template <class A>
void add(engine::Registry& registry, const std::string& name, engine::About about = {}) {
  if constexpr (detail::check_adapter<A>()) {
    detail::add_subject<A>(registry, name, std::move(about));
#ifndef STRESSPRIM_EXPLORE
    detail::add_workloads<A>(registry, name);
#endif
  }
}

}  // namespace stressprim::lazy_config
