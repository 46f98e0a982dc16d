#include <algorithm>

#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/report/disturbance.hpp>

namespace stressprim::results {

bool has(const Case& one, Needs needs) {
  if (needs == Needs::nothing) return true;
  if (one.status == Status::failed || one.status == Status::error) return false;
  if (needs == Needs::throughput) return one.throughput && one.throughput->median > 0;
  return std::any_of(one.latency_ns.begin(), one.latency_ns.end(),
                     [](const auto& kind) { return kind.second.histogram.count() != 0; });
}

std::string unreliable_note(const Causes& causes, std::string_view figure) {
  const std::string cause = cause_of(causes, figure);
  return cause.empty() ? "" : std::string(unreliable_mark) + cause;
}

}  // namespace stressprim::results
