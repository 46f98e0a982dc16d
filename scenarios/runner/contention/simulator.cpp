#include <future>

#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/runner/contention/simulator.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/session.hpp>

namespace stressprim::runner {
namespace {

results::Case ask_explorer(const engine::CaseSpec& spec, const Json& target, std::uint64_t default_accesses,
                           const SimulationSettings& settings) {
  results::Case result = blank_case(spec);
  attempt(result, [&] {
    Child explorer(explorer_program());
    const Json arguments{{"target", target},
                         {"seed", spec.seed},
                         {"cores", spec.threads},
                         {"steps", settings.accesses.value_or(default_accesses)},
                         {"transfer_ns", settings.transfer_ns}};
    auto found = explorer.request("contention", arguments, settings.timeout).as<results::Case>();
    found.id = result.id;
    for (const auto name : {&results::Case::primitive, &results::Case::scenario, &results::Case::implementation,
                            &results::Case::kind, &results::Case::version}) {
      found.*name = result.*name;
    }
    std::tie(found.params, found.seed, found.input) = std::tie(result.params, result.seed, result.input);
    result = std::move(found);
  });
  return result;
}

}  // namespace

engine::Selection simulated_selection(engine::Selection selection) {
  if (selection.threads.empty()) selection.threads = {2, 8, 64};
  if (std::ranges::max(selection.threads) > most_simulated_cores)
    throw engine::BadInput("at most " + std::to_string(most_simulated_cores) + " threads can be simulated");
  selection.rates.clear();
  return selection;
}

WorkloadSimulator::WorkloadSimulator(const engine::Catalog& catalog, const std::vector<const engine::CaseSpec*>& cases,
                                     const std::function<void(const std::string&)>& tell)
    : catalog_(catalog) {
  std::set<std::filesystem::path> modules{engine::primitives_module()};
  for (const engine::CaseSpec* spec : cases) {
    if (spec->skip_reason.empty()) modules.insert(module_of(*spec).path);
  }
  builds_ = instrumented_builds(modules, tell);
}

const engine::Module& WorkloadSimulator::module_of(const engine::CaseSpec& spec) const {
  return *catalog_.binding(spec.primitive, spec.scenario, spec.implementation)->module;
}

results::Case WorkloadSimulator::simulate(const engine::CaseSpec& spec, const SimulationSettings& settings) const {
  constexpr std::uint64_t common_accesses = 2'000'000;
  constexpr std::uint64_t accesses_per_core = 100'000;
  if (!spec.skip_reason.empty()) return blank_case(spec);
  const engine::Module& module = module_of(spec);
  const InstrumentedBuild& primitives = builds_.at(engine::primitives_module());
  const InstrumentedBuild& workload = builds_.at(module.path);
  if (!primitives.obstacle.empty()) throw engine::HarnessError(primitives.obstacle);
  if (!workload.obstacle.empty() && !module.built_in) throw engine::BadInput(workload.obstacle);
  if (!workload.obstacle.empty() && spec.version.empty()) throw engine::HarnessError(workload.obstacle);
  if (!workload.obstacle.empty()) {
    engine::CaseSpec skipped = spec;
    skipped.skip_reason = may_have_instrumented_build(module.path)
                              ? workload.obstacle
                              : "this peer's code is in a library that is not instrumented";
    return blank_case(skipped);
  }
  const Json target{{"primitives", primitives.file.string()}, {"workload", workload.file.string()}, {"case", spec}};
  return ask_explorer(spec, target, common_accesses + accesses_per_core * spec.threads, settings);
}

results::Case simulate_program(const Invocation& invocation, const engine::CaseSpec& spec,
                               const SimulationSettings& settings) {
  constexpr std::uint64_t program_accesses = 100'000'000;
  return ask_explorer(spec, program_target(invocation).request, program_accesses, settings);
}

Json answer_contention(Server& server, Field arguments) {
  auto spec = arguments.get<engine::CaseSpec>("case");
  simulated_selection({.threads = {spec.threads}});
  engine::Catalog catalog;
  load_catalog(catalog, arguments.get<std::vector<std::string>>("plugins"), spec.kind == "peer");
  engine::Inputs inputs;
  if (!spec.input.name.empty())
    spec.parsed_input = inputs.parse(spec.input, *catalog.scenario(spec.primitive, spec.scenario), spec.params);
  auto simulated = std::async(std::launch::async, [&] {
    return WorkloadSimulator(catalog, {&spec}, [](const std::string&) {}).simulate(spec, {.timeout = server.timeout()});
  });
  // The explorer is the one to notice a hang.
  while (simulated.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) server.watch(true);
  return simulated.get();
}

}  // namespace stressprim::runner
