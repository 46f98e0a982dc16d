// The requests that a child process answers. "stress" is only for this same program, and the others are the
// versioned protocol.
#include <optional>

#include <stressprim/scenarios/runner/contention/simulator.hpp>
#include <stressprim/scenarios/runner/context.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/run/bench.hpp>
#include <stressprim/scenarios/runner/stress/request.hpp>

namespace stressprim::runner {
namespace {

// A process serves one "plan" or one "open".
struct Served {
  engine::Catalog catalog;
  std::optional<Bench> bench;
};

Json answer_plan(Served& served, Field arguments) {
  load_catalog(served.catalog, arguments.get<std::vector<std::string>>("plugins"));
  engine::Inputs inputs;
  Json groups = Json::array();
  for (engine::CaseGroup& group : plan_cases(served.catalog, arguments.get<engine::Selection>("selection"), inputs)) {
    Json specs = Json::array();
    for (engine::CaseSpec& spec : group) {
      spec.parsed_input.path.clear();  // the file ends with this process
      Json answer = spec;
      if (const auto* binding = served.catalog.binding(spec.primitive, spec.scenario, spec.implementation)) {
        answer.set("module", binding->module->path.string());
      }
      specs.push(answer);
    }
    groups.push(specs);
  }
  return groups;
}

Json answer_open(Served& served, Field arguments) {
  const auto spec = arguments.get<engine::CaseSpec>("case");
  // Peers bring large libraries, which would count as every other case's memory.
  load_catalog(served.catalog, arguments.get<std::vector<std::string>>("plugins"), spec.kind == "peer");
  served.bench.emplace(served.catalog, spec, arguments.at("pin").boolean());
  std::vector<std::string> warnings =
      build_warnings(*served.catalog.implementation(spec.primitive, spec.implementation)->module);
  warnings.insert(warnings.end(), served.catalog.notes().begin(), served.catalog.notes().end());
  return {{"warnings", warnings}};
}

Json answer_measure(Served& served, Server& server, Field arguments) {
  if (!served.bench) throw engine::HarnessError("no case is open");
  const MeasureRequest request{.duration = arguments.at("duration_ns").integer(),
                               .latency = arguments.at("latency").boolean(),
                               .undisturbed = arguments.get("undisturbed", false)};
  const Measurement measured = served.bench->measure(request, [&](bool progressed) { server.watch(progressed); });
  for (const engine::Module& module : served.catalog.modules()) module.require_no_failed_assertion();
  Json latency;
  for (const auto& [kind, histogram] : measured.latency_ns) latency.set(kind, server.part(histogram));
  return {{"repetition", server.part(measured.repetition)},
          {"latency_ns", latency},
          {"achieved_rate", measured.achieved_rate},
          {"turns_missed", measured.turns_missed}};
}

}  // namespace

int serve_requests() {
  Served served;
  return Server::serve({
      {"stress", answer_stress},
      {"contention", answer_contention},
      {"context", [](Server& server, Field) { return server.part(describe_context()); }},
      {"plan", [&](Server&, Field arguments) { return answer_plan(served, arguments); }},
      {"open", [&](Server&, Field arguments) { return answer_open(served, arguments); }},
      {"measure", [&](Server& server, Field arguments) { return answer_measure(served, server, arguments); }},
  });
}

}  // namespace stressprim::runner
