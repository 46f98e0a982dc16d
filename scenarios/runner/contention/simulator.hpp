// Has the explorer simulate one case.
#pragma once

#include <optional>

#include <stressprim/scenarios/engine/selection.hpp>
#include <stressprim/scenarios/runner/contention/instrumented_build.hpp>
#include <stressprim/scenarios/runner/explore/target.hpp>
#include <stressprim/scenarios/runner/process/serve.hpp>

namespace stressprim::runner {

inline constexpr std::size_t most_simulated_cores = 256;

// With the default numbers of threads, and without a suite's rates. Throws BadInput for too many threads.
engine::Selection simulated_selection(engine::Selection selection);

struct SimulationSettings {
  std::optional<std::uint64_t> accesses;
  std::uint64_t transfer_ns = 50;
  engine::Nanoseconds timeout = 0;
};

class WorkloadSimulator {
 public:
  // Builds what the cases need, and calls `tell` with the names of that.
  WorkloadSimulator(const engine::Catalog& catalog, const std::vector<const engine::CaseSpec*>& cases,
                    const std::function<void(const std::string&)>& tell);

  // Several threads may call it at once. Throws BadInput if a plugin has no instrumented build.
  [[nodiscard]] results::Case simulate(const engine::CaseSpec& spec, const SimulationSettings& settings) const;

 private:
  [[nodiscard]] const engine::Module& module_of(const engine::CaseSpec& spec) const;

  const engine::Catalog& catalog_;
  std::map<std::filesystem::path, InstrumentedBuild> builds_;
};

// The case's `threads` is how many cores the program is told of, and becomes how many threads it had.
results::Case simulate_program(const Invocation& invocation, const engine::CaseSpec& spec,
                               const SimulationSettings& settings);

// The request "contention", by which `gate` has each side simulate a case in its own way.
Json answer_contention(Server& server, Field arguments);

}  // namespace stressprim::runner
