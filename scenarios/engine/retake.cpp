#include <algorithm>

#include <stressprim/scenarios/engine/retake.hpp>

namespace stressprim::engine {
namespace {

constexpr Nanoseconds time_factor = 4;
constexpr Nanoseconds extension_factor = 2;
// Outlasts the tens of milliseconds for which a host or a scheduler gives a CPU to another.
constexpr Nanoseconds least_time = 100'000'000;

}  // namespace

std::uint64_t take_undisturbed(const Clock& clock, Nanoseconds duration,
                               const std::function<Take(Nanoseconds extension)>& take) {
  const Nanoseconds start = clock.now();
  Take last = take(extension_factor * duration);
  // Setting up, or a round that cannot be cut short, may take far longer than `duration`.
  const Nanoseconds one_take = std::max(duration, clock.now() - start - last.extended);
  std::uint64_t retakes = 0;
  for (; last.worth_retaking; ++retakes) {
    const Nanoseconds now = clock.now();
    const Nanoseconds spare = start + std::max(time_factor * one_take, least_time) - now - one_take;
    if (spare < 0) break;
    last = take(std::min(spare, extension_factor * duration));
  }
  return retakes;
}

}  // namespace stressprim::engine
