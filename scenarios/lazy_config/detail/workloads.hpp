// Binds an adapter to everything that is timed.
#pragma once

#include <string>

#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/lazy_config/detail/adapter.hpp>
#include <stressprim/scenarios/lazy_config/detail/compare.hpp>
#include <stressprim/scenarios/lazy_config/detail/first_read.hpp>
#include <stressprim/scenarios/lazy_config/detail/micro.hpp>
#include <stressprim/scenarios/lazy_config/detail/read.hpp>
#include <stressprim/scenarios/lazy_config/detail/update.hpp>

namespace stressprim::lazy_config::detail {

template <class Adapter>
void add_workloads(engine::Registry& registry, const std::string& name) {
  engine::add_workload<Read<Adapter>>(registry, primitive_name, ReadScenario::name, name);
  engine::add_workload<FirstRead<Adapter>>(registry, primitive_name, FirstReadScenario::name, name);
  engine::add_workload<Update<Adapter>>(registry, primitive_name, UpdateScenario::name, name);
  if constexpr (Comparable<Adapter>) {
    engine::add_workload<Compare<Adapter>>(registry, primitive_name, CompareScenario::name, name);
  } else {
    engine::add_unsupported(registry, primitive_name, CompareScenario::name, name,
                            "it needs equals, copy_from and move_from");
  }
  add_micros<Adapter>(registry, name);
}

}  // namespace stressprim::lazy_config::detail
