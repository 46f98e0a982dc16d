// The engine's selections and cases as they travel to and from child processes.
#pragma once

#include <stressprim/cli/channel.hpp>
#include <stressprim/results/report_json.hpp>
#include <stressprim/scenarios/engine/selection.hpp>

namespace stressprim::cli {

// A part of a report, as text inside a message: `to_json(part)` there, and `unpack(json, read_part)` here.
template <class Read>
auto unpack(const std::string& text, Read read) {
  const results::JsonDocument document("a child process's answer", text);
  return read(document.root());
}

Json value_to_json(const engine::Value& value);

Json selection_to_json(const engine::Selection& selection);
engine::Selection selection_from_json(const Json& json);

Json spec_to_json(const engine::CaseSpec& spec);
engine::CaseSpec spec_from_json(const Json& json);

}  // namespace stressprim::cli
