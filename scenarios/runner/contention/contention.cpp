// Simulates each selected workload, or each test of a program, on many cores.
#include <fmt/format.h>

#include <stressprim/results/report/failures.hpp>
#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/contention/simulator.hpp>
#include <stressprim/scenarios/runner/explore/program.hpp>
#include <stressprim/scenarios/runner/output.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>
#include <stressprim/scenarios/runner/session.hpp>
#include <stressprim/scenarios/runner/side_by_side.hpp>

namespace stressprim::runner {
namespace {

class ContentionRun {
 public:
  ContentionRun(const ContentionOptions& options, Observer& observer)
      : options_(options), observer_(observer), parsed_(options), settings_{.timeout = parsed_.timeout} {
    const auto number = [](const char* option, const std::string& text, double least, double most) {
      return static_cast<std::uint64_t>(with_place(option, [&] { return engine::parse_integer(text, least, most); }));
    };
    if (!options.accesses.empty()) settings_.accesses = number("--accesses", options.accesses, 1000, 1e13);
    if (!options.transfer_ns.empty()) settings_.transfer_ns = number("--transfer-ns", options.transfer_ns, 1, 1e5);
    if (!options.jobs.empty()) at_once_ = number("--jobs", options.jobs, 1, 1024);
    for (const std::string& count : options.text.threads) number("--threads", count, 1, most_simulated_cores);
    explorer_program();
  }

  results::Report simulate_workloads() {
    if (options_.text.primitive.find('/') != std::string::npos) {
      throw engine::BadInput("a plugin is named with --plugin, and a program goes after `--`: " +
                             options_.text.primitive);
    }
    engine::Catalog catalog;
    for (const std::string& warning : load_catalog_safely(catalog, parsed_.plugins)) observer_.warn(warning);
    const Jobs jobs = plan_jobs(parsed_, [&](const Entry& entry) {
      return plan_cases(catalog, simulated_selection(entry.selection), parsed_.inputs);
    });
    Session session("contention", options_, observer_, jobs);
    return session.run([&] {
      const WorkloadSimulator simulator(catalog, cases_of(jobs),
                                        [&](const std::string& targets) { observer_.begin("building " + targets, 0); });
      run_all(jobs, session, [&](const engine::CaseSpec& spec) { return simulator.simulate(spec, settings_); }, {});
    });
  }

  results::Report simulate_tests() {
    constexpr engine::Nanoseconds default_program_timeout = 600'000'000'000;
    constexpr std::size_t default_program_cores = 8;
    refuse_selection(options_, options_.command.front());
    if (options_.timeout.empty()) settings_.timeout = default_program_timeout;
    const Invocation invocation = invocation_of(options_.command);
    protect_input(invocation.executable);
    const ProgramTests listed = list_tests(invocation, parsed_.timeout);
    std::map<std::string, const Invocation*> by_id;
    const Jobs jobs = plan_jobs(parsed_, [&](const Entry& entry) {
      const std::vector<std::size_t>& given = entry.selection.threads;
      std::vector<engine::CaseGroup> groups;
      for (const ProgramTest& test : listed.tests) {
        for (const std::size_t cores : given.empty() ? std::vector{default_program_cores} : given) {
          engine::CaseSpec spec = test_case(test, "contention", entry.selection.seed);
          spec.threads = cores;
          if (!given.empty()) spec.id += fmt::format("/threads:{}", cores);
          by_id[spec.id] = &test.invocation;
          groups.push_back({spec});
        }
      }
      return groups;
    });
    Session session("contention", options_, observer_, jobs);
    return session.run([&] {
      const auto simulate = [&](const engine::CaseSpec& spec) {
        return simulate_program(*by_id.at(spec.id), spec, settings_);
      };
      // Two copies of a program may clash over a file.
      run_all(jobs, session, simulate, [](const results::Case& one) { return one.failure.has_value(); });
    });
  }

 private:
  static std::vector<const engine::CaseSpec*> cases_of(const Jobs& jobs) {
    std::vector<const engine::CaseSpec*> cases;
    for (const Job& job : jobs.list) {
      for (const engine::CaseSpec& spec : job.cases) cases.push_back(&spec);
    }
    return cases;
  }

  void run_all(const Jobs& jobs, Session& session,
               const std::function<results::Case(const engine::CaseSpec&)>& simulate,
               const std::function<bool(const results::Case&)>& is_suspect) {
    std::vector<Task> tasks;
    for (const engine::CaseSpec* spec : cases_of(jobs))
      tasks.push_back({spec->id, [&, spec](const Progress&) { return simulate(*spec); }});
    run_side_by_side(tasks, {at_once_, is_suspect, [&](results::Case one) { session.add({std::move(one)}); }},
                     observer_);
  }

  const ContentionOptions& options_;
  Observer& observer_;
  ParsedOptions parsed_;
  SimulationSettings settings_;
  std::size_t at_once_ = engine::this_machine().usable_cpus();
};

}  // namespace

results::Report contention(const ContentionOptions& options, Observer& observer) {
  ContentionRun run(options, observer);
  return options.command.empty() ? run.simulate_workloads() : run.simulate_tests();
}

}  // namespace stressprim::runner
