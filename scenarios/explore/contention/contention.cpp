#include <fmt/format.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/describe/binder.hpp>
#include <stressprim/scenarios/engine/memory_file.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/explore/contention/contention.hpp>
#include <stressprim/scenarios/explore/contention/figures.hpp>
#include <stressprim/scenarios/explore/contention/simulated_pass.hpp>
#include <stressprim/scenarios/explore/explanation.hpp>
#include <stressprim/scenarios/explore/plugin/audit.hpp>
#include <stressprim/scenarios/explore/program/inspection.hpp>
#include <stressprim/scenarios/explore/runtime/runtime.hpp>

namespace stressprim::explore {
namespace {

// A plugin that replaces a built-in scenario has two workloads for it. The first is the built-in one's.
const engine::Binding& find_binding(const engine::Catalog& catalog, const engine::CaseSpec& spec) {
  const auto* implementation = catalog.implementation(spec.primitive, spec.implementation);
  std::vector<const engine::Registered<engine::Binding>*> found;
  for (const auto& one : catalog.bindings()) {
    if (one.primitive == spec.primitive && one.scenario == spec.scenario && one.implementation == spec.implementation)
      found.push_back(&one);
  }
  const bool first_is_built_in =
      found.size() > 1 && implementation != nullptr && found[0]->order > implementation->order;
  if (found.empty() || !found[first_is_built_in ? 1 : 0]->make) {
    throw engine::HarnessError("the plugin does not register this workload when STRESSPRIM_CONTENTION is defined");
  }
  return *found[first_is_built_in ? 1 : 0];
}

// False if the simulation gave no figures.
bool judge_ending(const Outcome& outcome, symbols::Symbols& symbols, results::Case& result) {
  try {
    require_supported(outcome, symbols);
  } catch (const engine::Unsupported& refusal) {
    result.status = results::Status::inconclusive;
    result.reason = refusal.what();
  }
  if (outcome.ending == Ending::failed) fail(result, explain(outcome.fault, outcome.trace, symbols));
  return result.status == results::Status::passed;
}

// Where something is not seen, to find nothing is no result.
void note_unseen(const std::vector<std::string>& unseen, results::Case& result) {
  if (unseen.empty()) return;
  result.unchecked = unseen;
  const std::string text = "no access is seen in " + results::join(unseen, ", ");
  if (result.counter(results::transfers_counter) != 0 || result.threads < 2) return result.warnings.push_back(text);
  result.status = results::Status::inconclusive;
  result.reason =
      text + ", and no line moved in the rest; compile that code into the plugin or the program, instrumented";
}

}  // namespace

results::Case simulate_workload(const InstrumentedModules& modules, const engine::CaseSpec& spec,
                                const SimulationPlan& plan, const std::function<void(bool)>& watch) {
  Heap::capacity = Heap::large_capacity;
  Runtime& runtime = Runtime::instance();
  runtime.cpus = plan.cores;
  // Never destroyed: the modules' code must not run after the simulation.
  engine::Catalog& built_in = *new engine::Catalog;
  engine::Catalog& catalog = *new engine::Catalog;
  engine::load_module(built_in, modules.primitives, true);
  catalog.adopt_binders(built_in);
  described::accept_descriptions(catalog);
  runtime.load(modules.workload, [&] { engine::load_module(catalog, modules.workload); });

  engine::Setup setup{.threads = spec.threads, .seed = spec.seed, .params = spec.params};
  if (!spec.input.name.empty()) setup.input = engine::map_file(spec.parsed_input.path);
  const SimulatedPass pass = simulate_pass(find_binding(catalog, spec), setup, plan, watch);
  symbols::Symbols symbols;
  symbols.set_files(symbols::loaded_files());
  results::Case result{.threads = static_cast<int>(spec.threads)};
  if (!judge_ending(pass.outcome, symbols, result)) return result;
  if (pass.operations == 0) {
    result.status = results::Status::inconclusive;
    result.reason = "no operation was completed; raise --accesses";
    return result;
  }
  add_figures(result, pass.outcome, symbols, plan, pass.operations);
  for (const auto& [name, value] : pass.counters) {
    if (name.ends_with("_ratio")) result.counters[name] = value;
  }
  if (pass.outcome.ending == Ending::out_of_steps)
    result.warnings.emplace_back("only the start of its work was counted; --accesses sets how much");
  note_unseen(unseen_code(modules.workload), result);
  return result;
}

results::Case simulate_program(const Command& command, const SimulationPlan& plan, std::chrono::nanoseconds timeout,
                               const std::function<void(bool)>& watch) {
  constexpr std::size_t most_output_bytes = 16 << 10;
  Launcher launcher(command, preloads_for(command.executable));
  launcher.simulate(plan);
  launcher.set_patience(timeout, [&] { watch(true); });
  const Outcome& outcome = launcher.perform({}, {.detail = Detail::stacks});
  results::Case result{.threads = static_cast<int>(outcome.most_threads)};
  if (!judge_ending(outcome, launcher.symbols(), result)) {
    if (result.failure) result.failure->output = launcher.output(most_output_bytes);
    return result;
  }
  if (outcome.started_threads == 0) {
    result.status = launcher.has_threads_in_child() ? results::Status::inconclusive : results::Status::skipped;
    result.reason = launcher.has_threads_in_child() ? "its threads are in a child process, which is not followed"
                                                    : "it starts no thread, so no line can move";
    return result;
  }
  add_figures(result, outcome, launcher.symbols(), plan, 0);
  if (outcome.ending == Ending::out_of_steps)
    result.warnings.emplace_back("only the start of its work was counted; --accesses sets how much");
  note_unseen(unseen_libraries(launcher.symbols().files()).all, result);
  return result;
}

}  // namespace stressprim::explore
