// The `trace` scenario's description, whose `load` turns a trace in any of its formats into an array of 64-bit keys.
#pragma once

#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::cache {

engine::Scenario trace_scenario();

}  // namespace stressprim::cache
