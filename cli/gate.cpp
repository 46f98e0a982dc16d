// `stressprim gate`: whether HEAD is slower than BASE, from measurements that are paired in time.
#include <algorithm>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <stressprim/cli/comparing.hpp>
#include <stressprim/cli/gate_case.hpp>
#include <stressprim/cli/jobs.hpp>
#include <stressprim/cli/output.hpp>
#include <stressprim/cli/session.hpp>
#include <stressprim/results/comparison.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>

namespace stressprim::cli {
namespace {

struct GateOptions {
  std::string base;
  std::string head;
  Options common;
  std::string budget = "10s";
  std::string slice = "10ms";
  bool allow_inconclusive = false;
};

// Finds the cases that either side makes of the selections.
class GatePlanner {
 public:
  GatePlanner(GateSide& base, GateSide& head) : base_(base), head_(head) {}

  std::vector<engine::CaseGroup> expand(const Entry& entry) {
    const std::vector<results::Metric> metrics = metrics_of(entry.text);
    std::vector<engine::CaseGroup> groups = plan_both(entry.selection);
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
    const bool refused = !before.objection.empty() || !after.objection.empty();
    if (refused && selection.implementations.size() > 1) return plan_each_implementation(selection);
    if (!before.objection.empty() && !after.objection.empty()) throw engine::BadInput(after.objection);
    if (refused) {
      warnings_.push_back(fmt::format("{}: {}{}", (before.objection.empty() ? head_ : base_).label(), before.objection,
                                      after.objection));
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

void record_sides(Session& session, const GateSide& base, const GateSide& head) {
  results::Report& report = session.report();
  const std::vector<std::string> command_line = report.context.command_line;
  report.context = head.context();
  report.base_context = base.context();
  report.context.command_line = report.base_context->command_line = command_line;
  for (const std::string& warning : context_differences(base.context(), head.context())) session.warn(warning);
}

int gate_sides(const GateOptions& options) {
  const Choices choices(options.common);
  GateRules rules{.budget = explained("--budget", [&] { return engine::parse_duration(options.budget); }),
                  .slice = explained("--slice", [&] { return engine::parse_duration(options.slice); })};
  GateSide base("BASE", options.base, choices);
  GateSide head("HEAD", options.head, choices);
  GatePlanner planner(base, head);
  const Jobs jobs = plan_jobs(choices, [&](const Entry& entry) { return planner.expand(entry); });
  planner.require_comparison();
  rules.comparisons = planner.comparisons();
  if (!options.common.output.empty()) check_output(options.common.output, {options.base, options.head});

  Session session("gate", options.common, jobs.cases, jobs.shard);
  record_sides(session, base, head);
  for (const std::string& warning : planner.warnings()) session.warn(warning);
  if (planner.compares_a_file_with_itself()) {
    session.warn("BASE and HEAD load the timed code from the same files, so no change in it could show");
  }
  const auto gate_all = [&] {
    for (const Job& job : jobs.list) {
      for (const engine::CaseSpec& spec : job.cases) {
        rules.metrics = planner.metrics(spec.id);
        session.progress().begin(spec.id);
        session.add({gate_case(base, head, spec, rules, session)});
      }
    }
    session.report().complete = true;  // for the table's tally
    session.print(comparison_table(session.report(), session.screen()));
  };
  session.conduct(gate_all);
  return checked_exit_code(session.report(), options.allow_inconclusive);
}

}  // namespace

Action gate_command(CLI::App& app) {
  const auto options = std::make_shared<GateOptions>();
  app.add_option("BASE", options->base, "A stressprim executable, or a plugin (.so)")->required()->type_name("");
  app.add_option("HEAD", options->head, "Likewise, with the change")->required()->type_name("");
  add_selection_options(app, options->common);
  add_metric_options(app, options->common.text);
  app.add_option("--budget", options->budget, "The most time for each case [10s]")->type_name("TIME");
  app.add_option("--slice", options->slice, "How long a side runs before the other's turn [10ms]")->type_name("TIME");
  add_list_option(app, "--rate", options->common.text.rates,
                  "Operations a second over all workers, on a fixed timetable");
  app.add_flag("--no-pin", options->common.no_pin, "Leave workers to the scheduler, as when runs share a machine");
  add_allow_inconclusive_flag(app, options->allow_inconclusive);
  app.footer(R"(A case is regressed if its interval shows a slowdown beyond the threshold, unchanged
if it rules one out, and otherwise inconclusive.

Examples:
  stressprim gate base/bin/stressprim head/bin/stressprim --suite ci
  stressprim gate base/mine.so head/mine.so --threshold 3% -o gate.json
  stressprim gate base/mine.so head/mine.so cache hit --metric latency.hit.p99=20%)");
  return [options] { return gate_sides(*options); };
}

}  // namespace stressprim::cli
