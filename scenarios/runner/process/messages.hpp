// The engine's selections and cases as they travel to and from child processes.
#pragma once

#include <stressprim/results/report/json.hpp>
#include <stressprim/scenarios/engine/selection.hpp>
#include <stressprim/scenarios/runner/process/channel.hpp>

namespace stressprim::runner {

// A part of a report that `Server::pack` put in a message, here or in release 0.1.0.
results::JsonDocument open_part(const Json& part);

template <class Read>
auto unpack(const Json& part, Read read) {
  return read(open_part(part).root());
}

Json value_to_json(const engine::Value& value);

Json selection_to_json(const engine::Selection& selection);
engine::Selection selection_from_json(const Json& json);

Json spec_to_json(const engine::CaseSpec& spec);
engine::CaseSpec spec_from_json(const Json& json);

}  // namespace stressprim::runner
