// Finds the cases that either side of a gate makes of the selections.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <stressprim/scenarios/runner/gate/side.hpp>

namespace stressprim::runner {

class GatePlanner {
 public:
  GatePlanner(GateSide& base, GateSide& head) : base_(base), head_(head) {}

  std::vector<engine::CaseGroup> expand(const engine::Selection& selection,
                                        const std::vector<results::Metric>& metrics) {
    std::vector<engine::CaseGroup> groups = plan_both(selection);
    for (const engine::CaseGroup& group : groups) {
      for (const engine::CaseSpec& spec : group) {
        if (runs(base_, spec.id) && runs(head_, spec.id)) metrics_[spec.id] = metrics;
        // A case that only HEAD's plugin has is new, so nothing of that plugin is compared through it.
        uses_plugin_ = uses_plugin_ || (runs(base_, spec.id) && (is_own(base_, spec.id) || is_own(head_, spec.id)));
      }
    }
    return groups;
  }

  // Throws BadInput if no change between the sides could fail the gate.
  void require_comparison() const {
    if (!base_has_cases_) {
      throw engine::BadInput(warnings_.empty() ? base_.label() + " runs none of the selected cases"
                                               : warnings_.front());
    }
    if (const GateSide& side = base_.plugin().empty() ? head_ : base_; !side.plugin().empty() && !uses_plugin_) {
      throw engine::BadInput(fmt::format(
          "{}: none of the compared cases is this plugin's; choose its implementations with --impl", side.label()));
    }
  }

  // As when an executable was copied without its lib/ folder, and so loads the other side's.
  [[nodiscard]] bool compares_a_file_with_itself() const {
    return !metrics_.empty() && std::all_of(metrics_.begin(), metrics_.end(), [&](const auto& entry) {
      const std::string module = base_.module_of(entry.first);
      return !module.empty() && module == head_.module_of(entry.first);
    });
  }

  [[nodiscard]] std::size_t comparisons() const {
    std::size_t sum = 0;
    for (const auto& [id, metrics] : metrics_) sum += metrics.size();
    return std::max<std::size_t>(sum, 1);
  }

  // Those of the last entry that selects the case; none unless both sides run it.
  [[nodiscard]] std::vector<results::Metric> metrics(const std::string& id) const {
    const auto found = metrics_.find(id);
    return found == metrics_.end() ? std::vector<results::Metric>() : found->second;
  }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  static bool runs(const GateSide& side, const std::string& id) {
    const engine::CaseSpec* spec = side.find(id);
    return spec != nullptr && spec->skip_reason.empty();
  }

  static bool is_own(const GateSide& side, const std::string& id) {
    return !side.plugin().empty() && side.module_of(id) == side.plugin();
  }

  std::vector<engine::CaseGroup> plan_both(const engine::Selection& selection) {
    const GateSide::Plan before = base_.plan(selection);
    GateSide::Plan after = head_.plan(selection);
    const bool refused = !before.rejection.empty() || !after.rejection.empty();
    if (refused && selection.implementations.size() > 1) return plan_each_implementation(selection);
    if (!before.rejection.empty() && !after.rejection.empty()) throw engine::BadInput(after.rejection);
    if (refused) {
      warnings_.push_back(fmt::format("{}: {}{}", (before.rejection.empty() ? head_ : base_).label(), before.rejection,
                                      after.rejection));
    }
    for (const engine::CaseGroup& group : before.groups) {
      for (const engine::CaseSpec& spec : group) base_has_cases_ = base_has_cases_ || spec.skip_reason.empty();
      after.groups.push_back(group);
    }
    return after.groups;
  }

  // One name that a side does not know must not hide the others from the gate.
  std::vector<engine::CaseGroup> plan_each_implementation(engine::Selection selection) {
    std::vector<engine::CaseGroup> groups;
    for (const std::string& name : std::exchange(selection.implementations, {})) {
      selection.implementations = {name};
      for (engine::CaseGroup& group : plan_both(selection)) groups.push_back(std::move(group));
    }
    return groups;
  }

  GateSide& base_;
  GateSide& head_;
  bool base_has_cases_ = false;
  bool uses_plugin_ = false;
  std::map<std::string, std::vector<results::Metric>> metrics_;
  std::vector<std::string> warnings_;
};

}  // namespace stressprim::runner
