#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <stressprim/cli/text/listing.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>

namespace stressprim::cli {
namespace {

using runner::Json;

std::vector<engine::Peer> absent_peers(const engine::Catalog& catalog, const engine::Primitive& primitive) {
  std::vector<engine::Peer> peers = primitive.peers;
  std::erase_if(peers, [&](const engine::Peer& peer) { return catalog.implementation(primitive.name, peer.name); });
  return peers;
}

std::vector<engine::OptionalPart> left_out_parts() {
  std::vector<engine::OptionalPart> parts = engine::optional_parts();
  std::erase_if(parts, [](const engine::OptionalPart& part) { return part.left_out.empty(); });
  return parts;
}

const char* input_use(const engine::Scenario& scenario) {
  return scenario.input == engine::InputUse::none       ? "none"
         : scenario.input == engine::InputUse::optional ? "optional"
                                                        : "required";
}

Json describe_parameter(const engine::Parameter& parameter) {
  Json json{{"name", parameter.name},
            {"description", parameter.description},
            {"default", runner::value_to_json(parameter.initial)}};
  for (const engine::Value& choice : parameter.choices) json["choices"].push_back(runner::value_to_json(choice));
  if (parameter.choices.empty() && !std::holds_alternative<std::string>(parameter.initial)) {
    json["min"] = parameter.min;
    json["max"] = parameter.max;
  }
  return json;
}

Json describe_primitive(const engine::Catalog& catalog, const engine::Primitive& primitive) {
  Json implementations = Json::array();
  for (const auto* entry : catalog.implementations(primitive.name)) {
    implementations.push_back({{"name", entry->name},
                               {"kind", engine::to_string(entry->about.kind)},
                               {"description", entry->about.description}});
    if (!entry->module->version.empty()) implementations.back()["version"] = entry->module->version;
  }
  Json absent = Json::array();
  for (const auto& peer : absent_peers(catalog, primitive))
    absent.push_back({{"name", peer.name}, {"package", peer.package}});
  Json scenarios = Json::array();
  for (const auto* scenario : catalog.scenarios(primitive.name)) {
    Json params = Json::array();
    for (const auto& parameter : scenario->params) params.push_back(describe_parameter(parameter));
    scenarios.push_back({{"name", scenario->name},
                         {"description", scenario->description},
                         {"input", input_use(*scenario)},
                         {"params", params}});
  }
  return {{"name", primitive.name},
          {"description", primitive.description},
          {"implementations", implementations},
          {"absent_peers", absent},
          {"scenarios", scenarios}};
}

std::string allowed_values(const engine::Parameter& parameter) {
  std::vector<std::string> choices;
  for (const engine::Value& choice : parameter.choices) choices.push_back(engine::to_string(choice));
  if (!choices.empty()) return fmt::format(" ({})", fmt::join(choices, ", "));
  if (std::holds_alternative<std::string>(parameter.initial)) return {};
  return fmt::format(" ({} to {})", parameter.min, parameter.max);
}

std::string primitive_text(const engine::Catalog& catalog, const engine::Primitive& primitive, bool with_parameters) {
  Table implementations("  ");
  for (const auto* entry : catalog.implementations(primitive.name)) {
    const std::string& version = entry->module->version;
    implementations.add({entry->name, std::string(engine::to_string(entry->about.kind)),
                         entry->about.description + (version.empty() ? "" : " (version " + version + ")")});
  }
  for (const auto& peer : absent_peers(catalog, primitive)) {
    implementations.add({peer.name, "peer", fmt::format("Absent: install {} and build with --peers", peer.package)});
  }
  Table scenarios("  ");
  for (const auto* scenario : catalog.scenarios(primitive.name)) {
    const bool reads = scenario->input != engine::InputUse::none;
    scenarios.add(
        {scenario->name, scenario->description + (reads ? fmt::format(" (--input {})", input_use(*scenario)) : "")});
    if (!with_parameters) continue;
    for (const auto& parameter : scenario->params) {
      scenarios.add({fmt::format("  {}={}", parameter.name, engine::to_string(parameter.initial)),
                     "  " + parameter.description + allowed_values(parameter)});
    }
  }
  return fmt::format("{}: {}\n Implementations\n{} Scenarios\n{}\n", printable(primitive.name),
                     printable(primitive.description), implementations.text(), scenarios.text());
}

}  // namespace

std::string catalog_text(const engine::Catalog& catalog, const std::string& name) {
  std::string text;
  for (const auto* primitive : select_primitives(catalog, name))
    text += primitive_text(catalog, *primitive, !name.empty());
  for (const engine::OptionalPart& part : left_out_parts()) {
    text += printable(fmt::format("{} {} was left out, as {}", part.name, part.version, part.left_out)) + '\n';
  }
  return name.empty() ? text + "`stressprim list PRIMITIVE` shows the parameters too.\n" : text;
}

std::string catalog_json(const engine::Catalog& catalog, const std::string& name) {
  Json described = Json::array();
  for (const auto* primitive : select_primitives(catalog, name))
    described.push_back(describe_primitive(catalog, *primitive));
  Json left_out = Json::array();
  for (const engine::OptionalPart& part : left_out_parts()) {
    left_out.push_back({{"name", part.name}, {"version", part.version}, {"reason", part.left_out}});
  }
  return Json{{"primitives", described}, {"left_out", left_out}}.dump(2, ' ', false, Json::error_handler_t::replace) +
         '\n';
}

}  // namespace stressprim::cli
