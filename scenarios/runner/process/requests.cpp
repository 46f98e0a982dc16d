#include <memory>

#include <nlohmann/json.hpp>

#include <stressprim/scenarios/runner/context.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/process/requests.hpp>
#include <stressprim/scenarios/runner/run/bench.hpp>
#include <stressprim/scenarios/runner/run/warnings.hpp>
#include <stressprim/scenarios/runner/stress/request.hpp>

namespace stressprim::runner {
namespace {

// A process serves one "plan" or one "open".
struct Served {
  engine::Catalog catalog;
  std::optional<Bench> bench;
};

Json answer_plan(Served& served, const Json& arguments) {
  load_catalog(served.catalog, arguments.at("plugins"));
  engine::Inputs inputs;
  Json groups = Json::array();
  for (engine::CaseGroup& group : plan_cases(served.catalog, selection_from_json(arguments.at("selection")), inputs)) {
    Json& specs = groups.emplace_back();
    for (engine::CaseSpec& spec : group) {
      spec.parsed_input.path.clear();  // it goes with this process
      Json& answer = specs.emplace_back(spec_to_json(spec));
      if (const auto* binding = served.catalog.binding(spec.primitive, spec.scenario, spec.implementation)) {
        answer["module"] = binding->module->path.string();
      }
    }
  }
  return groups;
}

Json answer_open(Served& served, const Json& arguments) {
  const engine::CaseSpec spec = spec_from_json(arguments.at("case"));
  // Peers bring large libraries, which would count as every other case's memory.
  load_catalog(served.catalog, arguments.at("plugins"), spec.kind == "peer");
  served.bench.emplace(served.catalog, spec, arguments.at("pin"));
  std::vector<std::string> warnings =
      build_warnings(*served.catalog.implementation(spec.primitive, spec.implementation)->module);
  warnings.insert(warnings.end(), served.catalog.notes().begin(), served.catalog.notes().end());
  return {{"warnings", warnings}};
}

Json answer_measure(Served& served, Server& server, const Json& arguments) {
  if (!served.bench) throw engine::HarnessError("no case is open");
  const MeasureRequest request{.duration = arguments.at("duration_ns"),
                               .latency = arguments.at("latency"),
                               .undisturbed = arguments.value("undisturbed", false)};
  const Measurement measured = served.bench->measure(request, [&](bool progressed) { server.watch(progressed); });
  for (const engine::Module& module : served.catalog.modules()) module.require_no_failed_assertion();
  Json latency = Json::object();
  for (const auto& [kind, histogram] : measured.latency_ns) latency[kind] = server.pack(to_json(histogram));
  return {{"repetition", server.pack(to_json(measured.repetition))},
          {"latency_ns", latency},
          {"achieved_rate", measured.achieved_rate},
          {"turns_missed", measured.turns_missed}};
}

}  // namespace

Server::Handlers request_handlers() {
  const auto served = std::make_shared<Served>();
  return {
      {"stress", answer_stress},
      {"context", [](Server& server, const Json&) { return server.pack(to_json(describe_context())); }},
      {"plan", [served](Server&, const Json& arguments) { return answer_plan(*served, arguments); }},
      {"open", [served](Server&, const Json& arguments) { return answer_open(*served, arguments); }},
      {"measure",
       [served](Server& server, const Json& arguments) { return answer_measure(*served, server, arguments); }},
  };
}

}  // namespace stressprim::runner
