// The cases of `stress`: one for each implementation and number of threads, with the workloads that it also runs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <stressprim/scenarios/runner/jobs.hpp>

namespace stressprim::runner {

inline constexpr std::size_t default_stress_threads = 4;
// The scenario of a case for which none was named.
inline constexpr const char* every_scenario = "all";

struct StressPlan {
  Jobs jobs;
  std::map<std::string, std::vector<engine::CaseSpec>> workloads;  // by the id of their case
};

// Throws BadInput.
StressPlan plan_stress(const engine::Catalog& catalog, Choices& choices);

// Whether rounds can be run: the primitive has a model and the implementation a subject.
bool has_rounds(const engine::Catalog& catalog, const engine::CaseSpec& spec);

}  // namespace stressprim::runner
