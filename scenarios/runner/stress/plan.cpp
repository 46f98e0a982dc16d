#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stressprim/scenarios/runner/stress/plan.hpp>

namespace stressprim::runner {
namespace {

std::vector<engine::CaseSpec> workloads_of(const engine::CaseSpec& spec, const std::vector<engine::CaseGroup>& groups) {
  std::vector<engine::CaseSpec> workloads;
  for (const engine::CaseGroup& group : groups) {
    std::ranges::copy_if(group, std::back_inserter(workloads), [&](const engine::CaseSpec& one) {
      return one.primitive == spec.primitive && one.implementation == spec.implementation &&
             one.threads == spec.threads;
    });
  }
  return workloads;
}

// Adds the id, and whatever else follows from the workloads.
void complete_stress_case(engine::CaseSpec& spec, const engine::Selection& selection,
                          const std::vector<engine::CaseSpec>& workloads, bool rounds) {
  spec.id = fmt::format("{}/{}/{}/threads:{}", spec.primitive, spec.scenario, spec.implementation, spec.threads);
  for (const auto& [name, values] : selection.settings) spec.id += fmt::format("/{}:{}", name, fmt::join(values, ","));
  const auto reader = std::ranges::find_if(workloads, [](const auto& one) { return !one.input.name.empty(); });
  if (reader != workloads.end()) {
    spec.input = reader->input;
    spec.parsed_input = reader->parsed_input;
    spec.id += "/input:" + spec.parsed_input.digest;
  }
  const bool any_runs = std::ranges::any_of(workloads, [](const auto& one) { return one.skip_reason.empty(); });
  if (!any_runs && !selection.scenario.empty() && !workloads.empty()) {
    spec.skip_reason = workloads.front().skip_reason;
  } else if (!any_runs && !rounds) {
    spec.skip_reason = "it has neither a subject and a model nor a workload that can run";
  }
}

std::vector<engine::CaseGroup> expand_stress_entry(const engine::Catalog& catalog, engine::Selection selection,
                                                   engine::Inputs& inputs, StressPlan& plan) {
  if (selection.threads.empty()) selection.threads = {default_stress_threads};
  selection.rates.clear();
  const std::vector<engine::CaseGroup> measured = plan_cases(catalog, selection, inputs);
  std::vector<engine::CaseGroup> groups;
  for (const auto* implementation : select_implementations(catalog, selection)) {
    for (const std::size_t threads : selection.threads) {
      engine::CaseSpec spec{.primitive = implementation->primitive,
                            .scenario = selection.scenario.empty() ? every_scenario : selection.scenario,
                            .implementation = implementation->name,
                            .kind = std::string(to_string(implementation->about.kind)),
                            .version = implementation->module->version,
                            .threads = threads,
                            .seed = selection.seed};
      std::vector<engine::CaseSpec> workloads = workloads_of(spec, measured);
      complete_stress_case(spec, selection, workloads, has_rounds(catalog, spec));
      plan.workloads[spec.id] = std::move(workloads);
      groups.push_back({spec});
    }
  }
  return groups;
}

}  // namespace

StressPlan plan_stress(const engine::Catalog& catalog, Choices& choices) {
  StressPlan plan;
  plan.jobs = plan_jobs(
      choices, [&](const Entry& entry) { return expand_stress_entry(catalog, entry.selection, choices.inputs, plan); });
  return plan;
}

bool has_rounds(const engine::Catalog& catalog, const engine::CaseSpec& spec) {
  return catalog.primitive(spec.primitive)->contract &&
         catalog.implementation(spec.primitive, spec.implementation)->subject;
}

}  // namespace stressprim::runner
