#include <nlohmann/json.hpp>

#include <stressprim/scenarios/runner/process/messages.hpp>

namespace stressprim::runner {
namespace {

engine::Value value_from_json(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  return json.get<double>();
}

Json input_to_json(const engine::InputFile& input) {
  return {{"name", input.name}, {"path", input.source.shared_path()}};
}

engine::InputFile input_from_json(const Json& json) { return {json.at("name"), json.at("path").get<std::string>()}; }

}  // namespace

results::JsonDocument open_part(const Json& part) {
  return {"a child process's answer", part.is_string() ? part.get<std::string>() : part.dump()};
}

Json value_to_json(const engine::Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json selection_to_json(const engine::Selection& selection) {
  return {{"primitive", selection.primitive},
          {"scenario", selection.scenario},
          {"impl", selection.implementations},
          {"threads", selection.threads},
          {"set", selection.settings},
          {"rate", selection.rates},
          {"input", input_to_json(selection.input)},
          {"seed", selection.seed}};
}

engine::Selection selection_from_json(const Json& json) {
  return {json.at("primitive"),
          json.at("scenario"),
          json.at("impl"),
          json.at("threads"),
          json.at("set"),
          json.at("rate"),
          input_from_json(json.at("input")),
          json.at("seed")};
}

Json spec_to_json(const engine::CaseSpec& spec) {
  Json params = Json::object();
  for (const auto& [name, value] : spec.params.entries()) params[name] = value_to_json(value);
  return {{"id", spec.id},
          {"primitive", spec.primitive},
          {"scenario", spec.scenario},
          {"implementation", spec.implementation},
          {"kind", spec.kind},
          {"version", spec.version},
          {"threads", spec.threads},
          {"params", params},
          {"rate", spec.rate},
          {"seed", spec.seed},
          {"input", input_to_json(spec.input)},
          {"parsed_input", {{"path", spec.parsed_input.path.string()}, {"digest", spec.parsed_input.digest}}},
          {"skip_reason", spec.skip_reason}};
}

engine::CaseSpec spec_from_json(const Json& json) {
  std::vector<engine::Params::Entry> params;
  for (const auto& param : json.at("params").items()) params.emplace_back(param.key(), value_from_json(param.value()));
  const Json& parsed = json.at("parsed_input");
  return {.id = json.at("id"),
          .primitive = json.at("primitive"),
          .scenario = json.at("scenario"),
          .implementation = json.at("implementation"),
          .kind = json.at("kind"),
          .version = json.value("version", ""),
          .threads = json.at("threads"),
          .params = engine::Params(std::move(params)),
          .rate = json.at("rate"),
          .seed = json.at("seed"),
          .input = input_from_json(json.at("input")),
          .parsed_input = {parsed.at("path").get<std::string>(), parsed.at("digest")},
          .skip_reason = json.at("skip_reason")};
}

}  // namespace stressprim::runner
