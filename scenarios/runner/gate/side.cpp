#include <stressprim/scenarios/runner/gate/side.hpp>

namespace stressprim::runner {

GateSide::Plan GateSide::plan(const engine::Selection& selection) {
  Plan made = make_plan(selection);
  for (const engine::CaseGroup& group : made.groups) {
    for (const engine::CaseSpec& spec : group) cases_.insert_or_assign(spec.id, spec);
  }
  return made;
}

const engine::CaseSpec* GateSide::find(const std::string& id) const {
  const auto found = cases_.find(id);
  return found == cases_.end() ? nullptr : &found->second;
}

std::string GateSide::module_of(const std::string& id) const {
  const auto found = modules_.find(id);
  return found == modules_.end() ? "" : found->second;
}

}  // namespace stressprim::runner
