// `stressprim explore`: runs small programs on each implementation under schedules that the explorer controls.
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <stressprim/cli/explore_process.hpp>
#include <stressprim/cli/explore_text.hpp>
#include <stressprim/cli/jobs.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/explore/runtime/vector_clock.hpp>

namespace stressprim::cli {
namespace {

constexpr const char* explored_scenario = "schedules";
constexpr std::size_t least_explored_threads = 2;
constexpr double most_schedules = 1e15;

struct ExploreOptions : Options {
  std::string schedules;
  bool allow_inconclusive = false;
};

// A suite is written for measuring too, so there these are passed over; typed, they are a mistake.
void refuse_what_only_workloads_have(const ExploreOptions& options) {
  const SelectionText& typed = options.text;
  if (!typed.scenario.empty() && typed.scenario != explored_scenario) {
    throw engine::BadInput(
        fmt::format("explore generates its own programs and runs no scenario; leave out '{}'", typed.scenario));
  }
  if (!options.settings.empty() || !typed.input.empty()) {
    throw engine::BadInput("explore generates its own programs, so --set and --input do not apply");
  }
  for (const std::string& count : typed.threads) {
    explained("--threads", [&] { return engine::parse_integer(count, least_explored_threads, explore::max_threads); });
  }
}

std::vector<engine::CaseGroup> plan_explorations(const engine::Catalog& catalog, engine::Selection selection) {
  selection.scenario.clear();
  if (selection.threads.empty()) selection.threads = {explore::max_threads};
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
      const std::size_t threads = std::clamp(wanted, least_explored_threads, explore::max_threads);
      groups.push_back({{.id = fmt::format("{}/{}/{}/threads:{}", implementation->primitive, explored_scenario,
                                           implementation->name, threads),
                         .primitive = implementation->primitive,
                         .scenario = explored_scenario,
                         .implementation = implementation->name,
                         .kind = std::string(engine::to_string(implementation->about.kind)),
                         .threads = threads,
                         .seed = selection.seed,
                         .skip_reason = reason_to_skip(catalog, *implementation)}});
    }
  }
  return groups;
}

int explore_selection(const ExploreOptions& options) {
  refuse_what_only_workloads_have(options);
  Budget budget;
  if (!options.text.duration.empty()) {
    budget.duration = explained("--duration", [&] { return engine::parse_duration(options.text.duration); });
  }
  if (!options.schedules.empty()) {
    budget.schedules =
        explained("--schedules", [&] { return engine::parse_integer(options.schedules, 1, most_schedules); });
  }
  const Choices choices(options);
  explorer_program();
  engine::Catalog catalog;
  load_catalog(catalog, choices.plugins);
  const Jobs jobs = plan_jobs(choices, [&](const Entry& entry) { return plan_explorations(catalog, entry.selection); });

  Session session("explore", options, jobs.cases, jobs.shard);
  const auto work = [&] {
    for (const Job& job : jobs.list) {
      for (const engine::CaseSpec& spec : job.cases) {
        session.progress().begin(spec.id);
        results::Case explored = blank_case(spec);
        if (spec.skip_reason.empty()) Exploration(catalog, explored, choices.timeout).explore(budget);
        announce_explored(session, std::move(explored));
      }
    }
    announce_limits(session);
  };
  return session.conduct(work, options.allow_inconclusive);
}

}  // namespace

Action explore_command(CLI::App& app) {
  const auto options = std::make_shared<ExploreOptions>();
  add_selection_options(app, *options);
  app.get_option("--threads")->description("The most threads in a program, from 2 to 4 [4]");
  app.get_option("SCENARIO")->description("Not needed: it is always `schedules`");
  for (const char* unused : {"--set", "--input"}) app.get_option(unused)->group("");
  app.add_option("--duration", options->text.duration, "For each case [5s, or no limit with --schedules]")
      ->type_name("TIME");
  app.add_option("--schedules", options->schedules, "For each case; the same seed then gives the same result")
      ->type_name("N");
  app.add_flag("--allow-inconclusive", options->allow_inconclusive, "Exit 0 rather than 4 if a case is inconclusive");
  app.footer(R"(Examples:
  stressprim explore
  stressprim explore spsc-queue --impl relaxed-publish -o race.json
  stressprim explore --plugin build/mine.so --schedules 200k)");
  return [options] { return explore_selection(*options); };
}

}  // namespace stressprim::cli
