// Checks each case with short random rounds, and with its scenarios' long workloads. There is a case for each
// implementation and number of threads.
#include <algorithm>
#include <chrono>
#include <map>

#include <fmt/format.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/jobs.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/session.hpp>
#include <stressprim/scenarios/runner/shell.hpp>
#include <stressprim/scenarios/runner/stress/request.hpp>
#include <stressprim/scenarios/runner/stress/shuffler.hpp>

namespace stressprim::runner {
namespace {

constexpr std::size_t default_stress_threads = 4;
constexpr engine::Nanoseconds default_stress_time = 5'000'000'000;
constexpr engine::Nanoseconds least_time_for_turns = 1'000'000'000;
constexpr engine::Nanoseconds longest_scouting = 100'000'000;
// Each pass has a fresh object, so a workload that only ever inserts takes no more memory in a soak.
constexpr engine::Nanoseconds longest_workload_pass = 100'000'000;
constexpr std::uint64_t passes_per_plain = 4;  // the others are shuffled

using Workloads = std::map<std::string, std::vector<engine::CaseSpec>>;  // by the id of their case

// Rounds need the primitive's model and the implementation's subject.
bool has_rounds(const engine::Catalog& catalog, const engine::CaseSpec& spec) {
  const auto& implementation = *catalog.implementation(spec.primitive, spec.implementation);
  return catalog.contract(implementation) != nullptr && implementation.subject;
}

std::vector<engine::CaseSpec> workloads_of(const engine::CaseSpec& spec, const std::vector<engine::CaseGroup>& groups) {
  std::vector<engine::CaseSpec> workloads;
  for (const engine::CaseGroup& group : groups) {
    std::ranges::copy_if(group, std::back_inserter(workloads), [&](const engine::CaseSpec& one) {
      return one.primitive == spec.primitive && one.implementation == spec.implementation &&
             one.threads == spec.threads;
    });
  }
  return workloads;
}

// Adds the id, and whatever else follows from the workloads.
void complete_stress_case(engine::CaseSpec& spec, const engine::Selection& selection,
                          const std::vector<engine::CaseSpec>& workloads, bool rounds) {
  spec.id = fmt::format("{}/{}/{}/threads:{}", spec.primitive, spec.scenario, spec.implementation, spec.threads);
  for (const auto& [name, values] : selection.settings)
    spec.id += fmt::format("/{}:{}", name, results::join(values, ","));
  const auto reader = std::ranges::find_if(workloads, [](const auto& one) { return !one.input.name.empty(); });
  if (reader != workloads.end()) {
    spec.input = reader->input;
    spec.parsed_input = reader->parsed_input;
    spec.id += "/input:" + spec.parsed_input.digest;
  }
  const bool any_runs = std::ranges::any_of(workloads, [](const auto& one) { return one.skip_reason.empty(); });
  if (!any_runs && !selection.scenario.empty() && !workloads.empty()) {
    spec.skip_reason = workloads.front().skip_reason;
  } else if (!any_runs && !rounds) {
    spec.skip_reason = "it has neither a subject and a model nor a workload that can run";
  }
}

std::vector<engine::CaseGroup> expand_stress_entry(const engine::Catalog& catalog, engine::Selection selection,
                                                   engine::Inputs& inputs, Workloads& all_workloads) {
  if (selection.threads.empty()) selection.threads = {default_stress_threads};
  selection.rates.clear();
  const std::vector<engine::CaseGroup> measured = plan_cases(catalog, selection, inputs);
  std::vector<engine::CaseGroup> groups;
  for (const auto* implementation : select_implementations(catalog, selection)) {
    for (const std::size_t threads : selection.threads) {
      engine::CaseSpec spec{.primitive = implementation->primitive,
                            .scenario = selection.scenario.empty() ? "all" : selection.scenario,
                            .implementation = implementation->name,
                            .kind = std::string(to_string(implementation->about.kind)),
                            .version = implementation->module->version,
                            .threads = threads,
                            .seed = selection.seed};
      std::vector<engine::CaseSpec> workloads = workloads_of(spec, measured);
      complete_stress_case(spec, selection, workloads, has_rounds(catalog, spec));
      all_workloads[spec.id] = std::move(workloads);
      groups.push_back({spec});
    }
  }
  return groups;
}

void note_unchecked(results::Case& result, const std::string& what) {
  if (std::ranges::count(result.unchecked, what) == 0) result.unchecked.push_back(what);
}

// Returns whether it ran.
bool run_workload(const Launch& launch, const engine::CaseSpec& spec, engine::Nanoseconds time, results::Case& result) {
  try {
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(time);
    CaseProcess process(launch, spec);
    const auto pass = std::clamp<engine::Nanoseconds>(time / 2, 1'000, longest_workload_pass);
    for (std::uint64_t number = 0;
         number == 0 || std::chrono::steady_clock::now() + std::chrono::nanoseconds(pass / 2) < end; ++number) {
      const bool is_plain = number % passes_per_plain == 1;
      const std::jthread shuffler =
          is_plain || !launch.pin ? std::jthread() : shuffle_threads(process.pid(), spec.seed + number);
      result.counters["workload_operations"] +=
          static_cast<double>(process.measure({.duration = pass}).repetition.operations);
    }
    process.finish();
    return true;
  } catch (const Refusal& refusal) {
    if (refusal.cause != Refusal::Cause::skipped) {
      throw Refusal(refusal.cause, refusal.kind, fmt::format("in {}: {}", spec.id, refusal.what()), refusal.signal);
    }
    note_unchecked(result, fmt::format("scenario {} ({})", spec.scenario, refusal.what()));
    return false;
  }
}

class StressRun {
 public:
  StressRun(const Options& options, Observer& observer) : options_(options), observer_(observer), parsed_(options) {
    for (const std::string& warning : load_catalog_safely(catalog_, parsed_.plugins)) observer.warn(warning);
    jobs_ = plan_jobs(parsed_, [&](const Entry& entry) {
      return expand_stress_entry(catalog_, entry.selection, parsed_.inputs, workloads_);
    });
    launch_ = {engine::this_program(), parsed_.plugins, parsed_.timeout, parsed_.pin};
    if (!options.timeout.empty()) hang_timeout_ = parsed_.timeout;
  }

  results::Report run() {
    Session session("stress", options_, observer_, jobs_);
    return session.run([&] {
      for (const Job& job : jobs_.list) {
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
    attempt(result, [&] { check(spec, entry.duration.value_or(default_stress_time), result); });
    if (result.failure) result.failure->rerun = rerun_command(spec, entry);
    return result;
  }

  // Returns whether they were still meeting new kinds of overlap at the end. A turn that only `scouts` is too short to
  // say what was not seen, but its doubts count.
  bool run_rounds(engine::CaseSpec spec, engine::Nanoseconds time, bool scouts, results::Case& result) const {
    spec.seed += static_cast<std::uint64_t>(result.counter("rounds"));
    results::Case turn = ask_stress(launch_, spec, time, hang_timeout_, scouts);
    const bool yields = turn.counters["late_overlaps"] > 0;
    turn.counters.erase("late_overlaps");
    for (const auto& [name, count] : turn.counters) {
      double& all = result.counters[name];
      all = name == "peak_memory_bytes" ? std::max(all, count) : all + count;
    }
    if (turn.failure) fail(result, std::move(*turn.failure));
    if (result.status == results::Status::passed)
      std::tie(result.status, result.reason) = std::pair(turn.status, turn.reason);
    if (scouts && result.status == results::Status::passed) return yields;
    for (const std::string& what : turn.unchecked) note_unchecked(result, what);
    for (const std::string& warning : turn.warnings) {
      if (std::ranges::count(result.warnings, warning) == 0) result.warnings.push_back(warning);
    }
    return yields;
  }

  void run_workloads(const std::vector<engine::CaseSpec>& workloads, engine::Nanoseconds each,
                     results::Case& result) const {
    double ran = 0;
    for (const engine::CaseSpec& workload : workloads) {
      if (!workload.skip_reason.empty()) {
        note_unchecked(result, fmt::format("scenario {} ({})", workload.scenario, workload.skip_reason));
      } else if (run_workload(launch_, workload, each, result)) {
        result.counters["workloads"] = ++ran;
      }
    }
  }

  // Each gets an early turn, in which most faults show. The last part of the time goes to the rounds only if they still
  // yield something new.
  void take_turns(const engine::CaseSpec& spec, engine::Nanoseconds duration, std::int64_t runnable,
                  results::Case& result) const {
    const auto percent = [&](engine::Nanoseconds share) { return duration / 100 * share; };
    const auto workloads = [&](engine::Nanoseconds share) {
      if (!result.failure) run_workloads(workloads_.at(spec.id), percent(share) / runnable, result);
    };
    if (duration < least_time_for_turns) {
      run_rounds(spec, percent(80), false, result);
      return workloads(20);
    }
    run_rounds(spec, std::min(percent(5), longest_scouting), true, result);
    workloads(25);
    if (result.failure) return;
    const bool yields = run_rounds(spec, percent(40) - std::min(percent(5), longest_scouting), false, result);
    if (result.status != results::Status::passed) return;
    yields ? void(run_rounds(spec, percent(35), false, result)) : workloads(35);
  }

  void check(const engine::CaseSpec& spec, engine::Nanoseconds duration, results::Case& result) const {
    const std::vector<engine::CaseSpec>& workloads = workloads_.at(spec.id);
    const auto runnable = std::ranges::count_if(workloads, [](const auto& one) { return one.skip_reason.empty(); });
    if (!has_rounds(catalog_, spec)) {
      result.unchecked.emplace_back("linearizability and lifetimes (no model or no subject)");
      if (runnable > 0) run_workloads(workloads, duration / runnable, result);
    } else {
      runnable > 0 ? take_turns(spec, duration, runnable, result) : void(run_rounds(spec, duration, false, result));
    }
    if (result.failure) return;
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
    if (hang_timeout_) add("--timeout", engine::duration_to_string(*hang_timeout_));
    for (const auto& [name, values] : entry.selection.settings) {
      const auto has_it = [&, &key = name](const engine::CaseSpec& workload) {
        return std::ranges::count(workload.params.entries(), key, &engine::Params::Entry::first) > 0;
      };
      if (std::ranges::any_of(workloads_.at(spec.id), has_it)) {
        add("--set", fmt::format("{}={}", name, results::join(values, ",")));
      }
    }
    if (!spec.input.name.empty()) add("--input", spec.input.name);
    for (const std::string& plugin : parsed_.plugins) add("--plugin", plugin);
    std::ranges::transform(words, words.begin(), shell_quoted);
    return results::join(words, " ");
  }

  const Options& options_;
  Observer& observer_;
  ParsedOptions parsed_;
  engine::Catalog catalog_;
  Workloads workloads_;
  Jobs jobs_;
  Launch launch_;
  std::optional<engine::Nanoseconds> hang_timeout_;
};

}  // namespace

results::Report stress(const Options& options, Observer& observer) { return StressRun(options, observer).run(); }

}  // namespace stressprim::runner
