// Checks each case with short random rounds, and then with its scenarios' long workloads.
#include <algorithm>
#include <chrono>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/session.hpp>
#include <stressprim/scenarios/runner/shell.hpp>
#include <stressprim/scenarios/runner/stress/plan.hpp>
#include <stressprim/scenarios/runner/stress/request.hpp>

namespace stressprim::runner {
namespace {

constexpr engine::Nanoseconds default_stress_time = 5'000'000'000;
constexpr engine::Nanoseconds workloads_share = 5;  // one part in so many
// Each pass has a fresh object, so a workload that only ever inserts takes no more memory in a soak.
constexpr engine::Nanoseconds longest_workload_pass = 100'000'000;

void run_workload(const Launch& launch, const engine::CaseSpec& spec, engine::Nanoseconds time, results::Case& result) {
  try {
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(time);
    const engine::Nanoseconds pass = std::clamp<engine::Nanoseconds>(time / 2, 1'000, longest_workload_pass);
    CaseProcess process(launch, spec);
    do {
      result.counters["workload_operations"] += static_cast<double>(process.measure(pass, false).repetition.operations);
    } while (std::chrono::steady_clock::now() + std::chrono::nanoseconds(pass / 2) < end);
    process.finish();
    ++result.counters["workloads"];
  } catch (const Refusal& refusal) {
    if (refusal.cause != Refusal::Cause::skipped) {
      throw Refusal(refusal.cause, refusal.kind, fmt::format("in {}: {}", spec.id, refusal.what()), refusal.signal);
    }
    result.unchecked.push_back(fmt::format("scenario {} ({})", spec.scenario, refusal.what()));
  }
}

class StressRun {
 public:
  StressRun(const Options& options, Observer& observer) : options_(options), observer_(observer), choices_(options) {
    for (const std::string& warning : load_catalog_safely(catalog_, choices_.plugins)) observer.warn(warning);
    plan_ = plan_stress(catalog_, choices_);
    launch_ = {engine::this_program(), choices_.plugins, choices_.timeout, choices_.pin};
    if (!options.timeout.empty()) patience_ = choices_.timeout;
  }

  results::Report run() {
    Session session("stress", options_, observer_, plan_.jobs.cases, plan_.jobs.shard);
    return session.conduct([&] {
      for (const Job& job : plan_.jobs.list) {
        for (const engine::CaseSpec& spec : job.cases) {
          observer_.begin(spec.id, 1);
          session.add({stress_case(spec, *job.entry)});
        }
      }
    });
  }

 private:
  results::Case stress_case(const engine::CaseSpec& spec, const Entry& entry) const {
    results::Case result = blank_case(spec);
    try {
      if (spec.skip_reason.empty()) check(spec, entry.duration.value_or(default_stress_time), result);
    } catch (const Refusal& refusal) {
      record_refusal(result, refusal);
    }
    if (result.failure) result.failure->rerun = rerun_command(spec, entry);
    return result;
  }

  void check(const engine::CaseSpec& spec, engine::Nanoseconds duration, results::Case& result) const {
    const std::vector<engine::CaseSpec>& workloads = plan_.workloads.at(spec.id);
    const auto runnable = std::ranges::count_if(workloads, [](const auto& one) { return one.skip_reason.empty(); });
    engine::Nanoseconds for_workloads = duration;
    if (has_rounds(catalog_, spec)) {
      for_workloads = runnable > 0 ? duration / workloads_share : 0;
      result = ask_stress(launch_, spec, duration - for_workloads, patience_);
      if (result.failure) return;
    } else {
      result.unchecked.emplace_back("linearizability and lifetimes (no model or no subject)");
    }
    for (const engine::CaseSpec& workload : workloads) {
      if (workload.skip_reason.empty()) {
        run_workload(launch_, workload, for_workloads / runnable, result);
      } else if (runnable > 0) {
        result.unchecked.push_back(fmt::format("scenario {} ({})", workload.scenario, workload.skip_reason));
      }
    }
    if (runnable == 0 && !workloads.empty()) result.unchecked.emplace_back("every scenario (none can run)");
    if (runnable > 0 && !result.counters.contains("workloads") && !result.counters.contains("rounds")) {
      result.status = results::Status::skipped;
      result.reason = "every workload declined to run";
    }
  }

  [[nodiscard]] std::string rerun_command(const engine::CaseSpec& spec, const Entry& entry) const {
    std::vector<std::string> words{"stressprim", "stress", spec.primitive};
    const auto add = [&](const char* option, const std::string& value) { words.insert(words.end(), {option, value}); };
    if (!entry.selection.scenario.empty()) words.push_back(spec.scenario);
    add("--impl", spec.implementation);
    add("--threads", std::to_string(spec.threads));
    add("--seed", std::to_string(spec.seed));
    if (entry.duration) add("--duration", engine::duration_to_string(*entry.duration));
    if (patience_) add("--timeout", engine::duration_to_string(*patience_));
    for (const auto& [name, values] : entry.selection.settings) {
      const auto has_it = [&, &key = name](const engine::CaseSpec& workload) {
        return std::ranges::count(workload.params.entries(), key, &engine::Params::Entry::first) > 0;
      };
      if (std::ranges::any_of(plan_.workloads.at(spec.id), has_it)) {
        add("--set", fmt::format("{}={}", name, fmt::join(values, ",")));
      }
    }
    if (!spec.input.name.empty()) add("--input", spec.input.name);
    for (const std::string& plugin : choices_.plugins) add("--plugin", plugin);
    std::ranges::transform(words, words.begin(), shell_quoted);
    return fmt::to_string(fmt::join(words, " "));
  }

  const Options& options_;
  Observer& observer_;
  Choices choices_;
  engine::Catalog catalog_;
  StressPlan plan_;
  Launch launch_;
  std::optional<engine::Nanoseconds> patience_;
};

}  // namespace

results::Report stress(const Options& options, Observer& observer) { return StressRun(options, observer).run(); }

}  // namespace stressprim::runner
