// `stressprim stress`: checks each case with short random rounds, and then with its scenarios' long workloads.
#include <algorithm>
#include <chrono>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <stressprim/cli/run_table.hpp>
#include <stressprim/cli/session.hpp>
#include <stressprim/cli/stress_plan.hpp>
#include <stressprim/cli/stress_request.hpp>
#include <stressprim/cli/stress_text.hpp>
#include <stressprim/cli/terminal.hpp>
#include <stressprim/scenarios/engine/modules.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>

namespace stressprim::cli {
namespace {

constexpr engine::Nanoseconds default_stress_time = 5'000'000'000;
constexpr engine::Nanoseconds workloads_share = 5;  // one part in so many
// Each pass has a fresh object, so a workload that only ever inserts takes no more memory in a soak.
constexpr engine::Nanoseconds longest_workload_pass = 100'000'000;

struct StressFlags {
  Options options;
  const CLI::Option* timeout = nullptr;
  bool allow_inconclusive = false;
};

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

class StressCommand {
 public:
  explicit StressCommand(const StressFlags& flags) : flags_(flags), choices_(flags.options) {
    load_catalog(catalog_, choices_.plugins);
    plan_ = plan_stress(catalog_, choices_);
    launch_ = {engine::this_program(), choices_.plugins, choices_.timeout, choices_.pin};
    if (flags.timeout->count() > 0) patience_ = choices_.timeout;
  }

  int run() {
    Session session("stress", flags_.options, plan_.jobs.cases, plan_.jobs.shard);
    const auto work = [&] {
      for (const Job& job : plan_.jobs.list) {
        for (const engine::CaseSpec& spec : job.cases) {
          session.progress().begin(spec.id);
          const Stressed stressed = stress(spec, *job.entry);
          session.add({stressed.result});
          session.print(stress_text(stressed, session.screen()));
        }
      }
      session.print(run_summary(session.report().cases));
    };
    return session.conduct(work, flags_.allow_inconclusive);
  }

 private:
  Stressed stress(const engine::CaseSpec& spec, const Entry& entry) const {
    Stressed stressed{blank_case(spec)};
    try {
      if (spec.skip_reason.empty()) check(spec, entry.duration.value_or(default_stress_time), stressed);
    } catch (const Refusal& refusal) {
      record_refusal(stressed.result, refusal);
    }
    if (stressed.result.failure) stressed.result.failure->rerun = rerun_command(spec, entry);
    return stressed;
  }

  void check(const engine::CaseSpec& spec, engine::Nanoseconds duration, Stressed& stressed) const {
    const std::vector<engine::CaseSpec>& workloads = plan_.workloads.at(spec.id);
    const auto runnable = std::ranges::count_if(workloads, [](const auto& one) { return one.skip_reason.empty(); });
    results::Case& result = stressed.result;
    engine::Nanoseconds for_workloads = duration;
    if (has_rounds(catalog_, spec)) {
      for_workloads = runnable > 0 ? duration / workloads_share : 0;
      stressed = ask_stress(launch_, spec, duration - for_workloads, patience_);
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

  const StressFlags& flags_;
  Choices choices_;
  engine::Catalog catalog_;
  StressPlan plan_;
  Launch launch_;
  std::optional<engine::Nanoseconds> patience_;
};

}  // namespace

Action stress_command(CLI::App& app) {
  const auto flags = std::make_shared<StressFlags>();
  add_selection_options(app, flags->options);
  flags->timeout =
      app.get_option("--timeout")->description("Time without progress that is a hang [2s; 30s in a workload]");
  app.add_option("--duration", flags->options.text.duration, "Of each case [5s]")->type_name("TIME");
  app.add_flag("--allow-inconclusive", flags->allow_inconclusive, "Exit 0 and not 4 for an inconclusive case");
  app.add_flag("--no-pin", flags->options.no_pin, "Leave workers to the scheduler");
  app.footer(R"(Cases have 4 threads unless told otherwise. SCENARIO, --set and --input choose the long workloads,
which get a fifth of the time; the rounds always cover the whole contract.

Examples:
  stressprim stress
  stressprim stress spsc-queue --impl false-empty
  stressprim stress cache --threads 2,64 --duration 2m
  stressprim stress --plugin build/mine.so)");
  return [flags] { return StressCommand(*flags).run(); };
}

}  // namespace stressprim::cli
