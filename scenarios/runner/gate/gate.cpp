// Whether HEAD is slower than BASE, from measurements that are paired in time.
#include <list>

#include <fmt/format.h>

#include <stressprim/results/comparison/comparison.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/runner/contention/simulator.hpp>
#include <stressprim/scenarios/runner/gate/case.hpp>
#include <stressprim/scenarios/runner/gate/planner.hpp>
#include <stressprim/scenarios/runner/output.hpp>
#include <stressprim/scenarios/runner/procedures.hpp>

namespace stressprim::runner {
namespace {

std::unique_ptr<GateSide> make_side(const std::string& role, const std::string& file, const GateOptions& options,
                                    const ParsedOptions& parsed) {
  // A benchmark tells of no progress, and its set-up may be slow.
  constexpr engine::Nanoseconds default_program_timeout = 300'000'000'000;
  const std::string label = role + " " + file;
  auto side =
      benchmark_side(label, file, options.filter, options.timeout.empty() ? default_program_timeout : parsed.timeout);
  return side ? std::move(side) : stressprim_side(label, file, parsed);
}

void require_fitting_options(const GateOptions& options, const GateSide& base, const GateSide& head) {
  if (base.is_program() != head.is_program()) {
    throw engine::BadInput(fmt::format("{} is a Google Benchmark program, and {} is not",
                                       (base.is_program() ? base : head).label(),
                                       (base.is_program() ? head : base).label()));
  }
  if (!head.is_program() && !options.filter.empty())
    throw engine::BadInput("--filter is for Google Benchmark programs; here, name a primitive and a scenario");
  if (!head.is_program()) return;
  const SelectionText& typed = options.text;
  for (const auto& [option, is_given] : {std::pair{"a primitive's name", !typed.primitive.empty()},
                                         {"--impl", !typed.implementations.empty()},
                                         {"--threads", !typed.threads.empty()},
                                         {"--rate", !typed.rates.empty()},
                                         {"--input", !typed.input.empty()},
                                         {"--set", !options.settings.empty()},
                                         {"--suite", !options.suite.empty()},
                                         {"--plugin", !options.plugins.empty()}}) {
    if (is_given)
      throw engine::BadInput(
          fmt::format("{} does not go with Google Benchmark programs; select with --filter", option));
  }
}

void record_sides(Session& session, const GateSide& base, const GateSide& head) {
  results::Report& report = session.report();
  const std::vector<std::string> command_line = report.context.command_line;
  report.context = head.context();
  report.base_context = base.context();
  report.context.command_line = report.base_context->command_line = command_line;
  for (const std::string& warning : context_differences(base.context(), head.context())) session.warn(warning);
}

// The time that the clear cases have left goes to the others. The one that has had least of it goes next. A change
// that lies on the threshold never becomes clear, so no case gets all of a large suite's time.
void share_spare_time(std::list<GateCase>& open, engine::Nanoseconds spare, engine::Nanoseconds budget,
                      Session& session) {
  constexpr std::int64_t most_budgets = 24;
  std::multimap<engine::Nanoseconds, GateCase*> by_time;
  for (GateCase& one : open) {
    one.raise_budget(std::max(budget, spare / std::ssize(open)));
    by_time.emplace(0, &one);
  }
  session.observer().begin(
      fmt::format("{} still open, with {:.0f} s to spare", open.size(), static_cast<double>(spare) * 1e-9), 0);
  while (!by_time.empty()) {
    auto turn = by_time.extract(by_time.begin());
    GateCase& one = *turn.mapped();
    if (!one.is_open() || one.pair_allowance() > spare || turn.key() / most_budgets > budget) {
      session.add({one.finish()});
      continue;
    }
    const engine::Nanoseconds took = one.add_pair();
    spare -= took;
    turn.key() += took;
    by_time.insert(std::move(turn));
  }
}

void gate_cases(const Jobs& jobs, GateSide& base, GateSide& head, const GatePlanner& planner, GateRules rules,
                Session& session) {
  std::list<GateCase> open;
  std::map<std::string, std::size_t> places;
  engine::Nanoseconds spare = 0;
  for (const Job& job : jobs.list) {
    for (const engine::CaseSpec& spec : job.cases) {
      places.emplace(spec.id, places.size());
      rules.metrics = planner.metrics(spec.id);
      session.observer().begin(spec.id, 1);
      GateCase& one = open.emplace_back(base, head, spec, rules, session);
      const engine::Nanoseconds spent = one.spend_budget();
      if (!rules.metrics.empty()) spare += std::max<engine::Nanoseconds>(rules.budget - spent, 0);
      if (one.is_open()) continue;
      session.add({one.finish()});
      open.pop_back();
    }
  }
  if (!open.empty()) share_spare_time(open, spare, rules.budget, session);
  std::ranges::sort(session.report().cases, {}, [&](const results::Case& one) { return places[one.id]; });
}

}  // namespace

results::Report gate(const GateOptions& options, Observer& observer) {
  const ParsedOptions parsed(options);
  GateRules rules{
      .budget = with_place("--budget",
                           [&] { return engine::parse_duration(options.budget.empty() ? "10s" : options.budget); }),
      .slice = with_place("--slice", [&] { return engine::parse_duration(options.slice); }),
      .is_timed = !options.contention};
  const std::unique_ptr<GateSide> base = make_side("BASE", options.base, options, parsed);
  const std::unique_ptr<GateSide> head = make_side("HEAD", options.head, options, parsed);
  require_fitting_options(options, *base, *head);
  rules.budget_may_grow = options.budget.empty() && head->is_program();
  if (rules.budget_may_grow) rules.budget *= 2;  // half of a program's time goes into finding its number of iterations
  GatePlanner planner(*base, *head);
  const Jobs jobs = plan_jobs(parsed, [&](const Entry& entry) {
    return planner.expand(options.contention ? simulated_selection(entry.selection) : entry.selection,
                          metrics_of(entry.text));
  });
  planner.require_comparison();
  rules.comparisons = planner.comparisons();
  if (!options.output.empty()) check_output(options.output, {options.base, options.head});

  Session session("gate", options, observer, jobs);
  record_sides(session, *base, *head);
  for (const std::string& warning : planner.warnings()) session.warn(warning);
  if (planner.compares_a_file_with_itself()) {
    session.warn("BASE and HEAD load the timed code from the same files, so no change in it could show");
  }
  return session.run([&] { gate_cases(jobs, *base, *head, planner, rules, session); });
}

}  // namespace stressprim::runner
