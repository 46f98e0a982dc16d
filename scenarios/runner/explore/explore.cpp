// Runs the tests of a program, or small generated programs on each implementation, under schedules that the explorer
// controls.
#include <algorithm>

#include <fmt/format.h>

#include <stressprim/results/report/failures.hpp>
#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/explore/exploration.hpp>
#include <stressprim/scenarios/runner/explore/program.hpp>
#include <stressprim/scenarios/runner/jobs.hpp>
#include <stressprim/scenarios/runner/output.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/side_by_side.hpp>

namespace stressprim::runner {
namespace {

constexpr const char* explored_scenario = "schedules";
constexpr std::size_t least_explored_threads = 2;
constexpr double most_schedules = 1e15;
constexpr double most_jobs = 1024;
constexpr double most_exhaustive_calls = 24;
constexpr engine::Nanoseconds default_exhaustive_time = 60'000'000'000;

// A suite is written for measuring too, so there these are passed over; typed, they are a mistake.
void refuse_what_only_workloads_have(const ExploreOptions& options) {
  const SelectionText& typed = options.text;
  if (typed.primitive.ends_with(".so")) {
    throw engine::BadInput(fmt::format("a plugin is named as in: stressprim explore --plugin {}", typed.primitive));
  }
  if (typed.primitive.find('/') != std::string::npos) {
    throw engine::BadInput(fmt::format("a program goes after `--`, as in: stressprim explore -- {}", typed.primitive));
  }
  if (!typed.scenario.empty() && typed.scenario != explored_scenario) {
    throw engine::BadInput(
        fmt::format("explore generates its own programs and runs no scenario; leave out '{}'", typed.scenario));
  }
  if (!options.settings.empty() || !typed.input.empty()) {
    throw engine::BadInput("explore generates its own programs, so --set and --input do not apply");
  }
  for (const std::string& count : typed.threads) {
    with_place("--threads",
               [&] { return engine::parse_integer(count, least_explored_threads, most_generated_threads); });
  }
}

std::vector<engine::CaseGroup> plan_explorations(const engine::Catalog& catalog, engine::Selection selection) {
  selection.scenario.clear();
  if (selection.threads.empty()) selection.threads = {most_generated_threads};
  std::vector<engine::CaseGroup> groups;
  const auto implementations = engine::select_implementations(catalog, selection);
  const auto lacks_twin = [&](const auto* one) {
    return reason_to_skip(catalog, *one).empty() && !missing_twin(*one->module).empty();
  };
  if (std::ranges::all_of(implementations, lacks_twin)) {
    throw engine::BadInput(fmt::format("{} cannot be explored: {}", implementations.front()->name,
                                       missing_twin(*implementations.front()->module)));
  }
  for (const auto* implementation : implementations) {
    for (const std::size_t wanted : selection.threads) {
      const std::size_t threads = std::clamp(wanted, least_explored_threads, most_generated_threads);
      groups.push_back({{.id = fmt::format("{}/{}/{}/threads:{}", implementation->primitive, explored_scenario,
                                           implementation->name, threads),
                         .primitive = implementation->primitive,
                         .scenario = explored_scenario,
                         .implementation = implementation->name,
                         .kind = std::string(engine::to_string(implementation->about.kind)),
                         .version = implementation->module->version,
                         .threads = threads,
                         .seed = selection.seed,
                         .skip_reason = reason_to_skip(catalog, *implementation)}});
    }
  }
  return groups;
}

class ExploreRun {
 public:
  ExploreRun(ExploreOptions options, Observer& observer) : options_(std::move(options)), observer_(observer) {
    search_.keep_going = options_.keep_going;
    if (!options_.text.duration.empty()) {
      search_.duration = with_place("--duration", [&] { return engine::parse_duration(options_.text.duration); });
    }
    if (!options_.schedules.empty()) {
      search_.schedules =
          with_place("--schedules", [&] { return engine::parse_integer(options_.schedules, 1, most_schedules); });
    }
    if (!options_.jobs.empty()) {
      at_once_ = with_place("--jobs", [&] { return engine::parse_integer(options_.jobs, 1, most_jobs); });
    }
    search_.exhaustive = options_.exhaustive;
    search_.warm = options_.warm;
    if (options_.warm && !options_.exhaustive) throw engine::BadInput("--warm goes with --exhaustive");
    if (!options_.calls.empty()) {
      if (!options_.exhaustive) throw engine::BadInput("--calls goes with --exhaustive");
      search_.calls =
          with_place("--calls", [&] { return engine::parse_integer(options_.calls, 2, most_exhaustive_calls); });
    }
    if (!search_.duration && !search_.schedules)
      search_.duration = options_.exhaustive ? default_exhaustive_time : default_exploration_time;
    read_race_rules();
  }

  results::Report run() {
    return options_.command.empty() || select_by_command() ? explore_plugins() : explore_program();
  }

 private:
  void read_race_rules() {
    for (const std::string& glob : options_.ignored_races) rules_.push_back({"glob", glob});
    for (const std::string& file : options_.suppressions) {
      const Suppressions loaded = load_suppressions(file);
      protect_input(file);
      rules_.insert(rules_.end(), loaded.rules.begin(), loaded.rules.end());
      if (!loaded.warning.empty()) warnings_.push_back(loaded.warning);
    }
  }

  const engine::Catalog& catalog() {
    if (!catalog_) catalog_warnings_ = load_catalog_safely(catalog_.emplace(), options_.plugins);
    return *catalog_;
  }

  // As in any other command, PRIMITIVE and SCENARIO may follow `--`. Returns whether they do.
  bool select_by_command() {
    const std::vector<std::string>& words = options_.command;
    SelectionText& text = options_.text;
    auto rest = words.begin();
    if (text.primitive.empty()) {
      if (rest->find('/') != std::string::npos || catalog().primitive(*rest) == nullptr) return false;
      text.primitive = *rest++;
    } else if (*rest != explored_scenario) {
      return false;
    }
    if (rest != words.end() && text.scenario.empty()) text.scenario = *rest++;
    if (rest != words.end()) {
      throw engine::BadInput(fmt::format("{} is a primitive, which takes no argument '{}'; for a program, write ./{}",
                                         text.primitive, *rest, text.primitive));
    }
    return true;
  }

  results::Report explore_plugins() {
    refuse_what_only_workloads_have(options_);
    const ParsedOptions parsed(options_);
    explorer_program();
    const engine::Catalog& loaded = catalog();
    for (const std::string& warning : catalog_warnings_) observer_.warn(warning);
    const Jobs jobs =
        plan_searches(parsed, [&](const Entry& entry) { return plan_explorations(loaded, entry.selection); });
    return run_jobs(jobs, parsed.timeout, [&](const results::Case& one) { return plugin_target(loaded, one); }, {});
  }

  results::Report explore_program() {
    refuse_selection(options_, options_.command.front(),
                     {{"--threads", !options_.text.threads.empty()},
                      {"--calls", !options_.calls.empty()},
                      {"--warm", options_.warm}});
    const ParsedOptions parsed(options_);
    const Invocation invocation = invocation_of(options_.command);
    protect_input(invocation.executable);
    if (!options_.output.empty()) check_output(options_.output, {});
    const ProgramTests listed = list_tests(invocation, parsed.timeout);
    warnings_.insert(warnings_.end(), listed.warnings.begin(), listed.warnings.end());

    std::map<std::string, const Invocation*> by_id;
    const Jobs jobs = plan_searches(parsed, [&](const Entry& entry) {
      std::vector<engine::CaseGroup> groups;
      for (const ProgramTest& test : listed.tests) {
        const engine::CaseSpec spec = test_case(test, explored_scenario, entry.selection.seed);
        by_id[spec.id] = &test.invocation;
        groups.push_back({spec});
      }
      return groups;
    });
    const auto target_of = [&](const results::Case& one) { return program_target(*by_id.at(one.id)); };
    return run_jobs(jobs, parsed.timeout, target_of, may_come_from_another_process);
  }

  // Where some shard would have no case, each takes a part of every one. Where some CPU would, so does each of those.
  Jobs plan_searches(const ParsedOptions& parsed,
                     const std::function<std::vector<engine::CaseGroup>(const Entry&)>& expand) {
    Jobs jobs = plan_jobs(parsed, expand, Sharing::parts_if_few);
    if (jobs.has_parts)
      search_.shard = {static_cast<std::uint64_t>(jobs.shard->index), static_cast<std::uint64_t>(jobs.shard->count)};
    // A seed and a number of schedules give one result, on any number of CPUs.
    if (!options_.schedules.empty() && options_.jobs.empty()) return jobs;
    search_.processes =
        std::max<std::size_t>(at_once_ / std::max<std::size_t>(std::ranges::count_if(jobs.list, can_run), 1), 1);
    return jobs;
  }

  results::Report run_jobs(const Jobs& jobs, engine::Nanoseconds timeout,
                           const std::function<Target(const results::Case&)>& target_of,
                           const std::function<bool(const results::Case&)>& is_suspect) {
    std::vector<Task> tasks;
    for (const Job& job : jobs.list) {
      for (const engine::CaseSpec& spec : job.cases) {
        const auto explore_case = [&, timeout](const Progress& progress) {
          results::Case explored = blank_case(spec);
          Search search = search_;
          search.progress = progress;
          if (spec.skip_reason.empty()) Exploration(target_of(explored), rules_, explored, timeout).explore(search);
          if (jobs.has_parts && !explored.part) explored.part = search_.shard;
          return explored;
        };
        tasks.push_back({spec.id, explore_case});
      }
    }
    Session session("explore", options_, observer_, jobs);
    return session.run([&] {
      for (const std::string& warning : warnings_) session.warn(warning);
      const auto take = [&](results::Case explored) { add_explored(session, std::move(explored)); };
      run_side_by_side(tasks, {at_once_, is_suspect, take}, observer_);
    });
  }

  ExploreOptions options_;
  Observer& observer_;
  Search search_;
  std::size_t at_once_ = engine::this_machine().usable_cpus();
  std::vector<RaceRule> rules_;
  std::vector<std::string> warnings_;  // for the report
  std::optional<engine::Catalog> catalog_;
  std::vector<std::string> catalog_warnings_;
};

}  // namespace

results::Report explore(const ExploreOptions& options, Observer& observer) {
  return ExploreRun(options, observer).run();
}

}  // namespace stressprim::runner
