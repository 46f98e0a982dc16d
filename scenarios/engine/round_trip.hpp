// How far apart two CPUs are at this moment. On a virtual machine that changes within seconds.
#pragma once

#include <optional>

#include <stressprim/scenarios/engine/clock.hpp>
#include <stressprim/scenarios/engine/workers.hpp>

namespace stressprim::engine {

// The time for a cache line to pass from worker 0 to worker 1 and back, or nothing if they never ran together.
std::optional<double> measure_round_trip(Workers& workers, const Clock& clock);

}  // namespace stressprim::engine
