#include <fmt/format.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/explanation.hpp>
#include <stressprim/scenarios/explore/explorer.hpp>
#include <stressprim/scenarios/explore/unreached.hpp>

namespace stressprim::explore {
namespace {

constexpr double most_unfinished_share = 0.01;
constexpr std::size_t most_failures = 20;

void add_counters(const SearchResult& found, results::Numbers& counters) {
  for (const auto& [name, count] : {std::pair{"programs", found.programs},
                                    {"schedules", found.schedules},
                                    {"unfinished_schedules", found.unfinished_schedules},
                                    {"stale_schedules", found.stale_schedules},
                                    {"concurrent_frees", found.concurrent_frees},
                                    {"steps", found.steps}}) {
    counters[name] = static_cast<double>(count);
  }
  counters["seconds"] = found.elapsed.count();
}

// What the search left out of this code in particular.
void add_warnings(unsigned met, const SearchResult& found, const Judge& judge, std::vector<std::string>& warnings) {
  constexpr std::array<std::pair<unsigned, const char*>, 3> limits{{
      {Limit::long_wait,
       "no wait of over 100 ms ended while another thread could run; to explore what such a timeout does, shorten it"},
      {Limit::old_store, "a load could have read any of over 4,000 stores, and only some of the older ones were kept"},
      {Limit::annotation, "its ThreadSanitizer annotations were believed, and may hide a race"},
  }};
  for (const auto& [limit, warning] : limits) {
    if ((met & limit) != 0) warnings.emplace_back(warning);
  }
  if (found.unfinished_schedules > 0) {
    warnings.push_back(fmt::format("{} of {} schedules reached the limit on steps, and their results were not checked",
                                   found.unfinished_schedules, found.schedules));
  }
  if (const auto& slow = judge.slow_failure()) {
    constexpr VirtualTime millisecond = one_second / 1000;
    warnings.push_back(
        fmt::format("it depends on timing: with its threads held up for {} ms in all, {}. Only a failure "
                    "within {} ms counts",
                    (slow->delay + millisecond - 1) / millisecond, slow->message, common_delay / millisecond));
  }
}

}  // namespace

void Explorer::add_failure(results::Case& result, results::Failure failure) {
  result.failure ? result.further_failures.push_back(std::move(failure)) : void(result.failure = std::move(failure));
}

void Explorer::search(const SearchPlan& plan, results::Case& result) {
  Judge judge(executor(), plan.race_rules, plan.keep_going);
  if (!prepare(judge, result)) return;
  const std::unique_ptr<Search> search =
      (plan.exhaustive ? make_exhaustive_search : make_sampled_search)(judge, generator(), plan);
  try {
    search->run([&](const Witness& found) {
      const Witness witness = shrink(judge, generator(), found);
      Repeat repeat = trace(judge, witness);
      repeat.failure ? add_failure(result, std::move(*repeat.failure)) : doubt(witness, result);
      if (!plan.keep_going || !result.reason.empty()) return false;
      judge.note_reported(witness.fault);
      if (result.further_failures.size() + 1 < most_failures) return true;
      result.warnings.push_back(fmt::format("the search stopped at {} failures", most_failures));
      return false;
    });
  } catch (const engine::Unsupported& error) {
    if (!result.failure) throw;
    result.warnings.push_back(fmt::format("the search for more failures stopped: {}", error.what()));
  }

  const SearchResult& found = search->result();
  add_counters(found, result.counters);
  if (!plan.race_rules.empty()) result.counters["ignored_races"] = static_cast<double>(judge.ignored_races());
  if (result.reason.empty() &&
      static_cast<double>(found.unfinished_schedules) > most_unfinished_share * static_cast<double>(found.schedules)) {
    result.reason = fmt::format(
        "{} of {} schedules reached the limit on steps: a livelock that keeps writing, or calls too long to explore",
        found.unfinished_schedules, found.schedules);
  }
  search->conclude(result);
  conclude(found, plan, result);
  result.exhaustive = result.exhaustive && !result.failure && result.reason.empty();
  if (result.failure || !result.reason.empty()) return;
  add_warnings(found.limits & (plan.exhaustive ? Limit::annotation : ~0U), found, judge, result.warnings);
  if (!plan.only_program) result.unreached = unreached_lines(executor());
}

results::Case Explorer::explore(const SearchPlan& plan, const Watch& watch) {
  results::Case result;
  drive([&] { search(plan, result); }, watch);
  if (result.failure) {
    result.status = results::Status::failed;
    result.reason.clear();
  } else if (!result.reason.empty() && result.status == results::Status::passed) {
    result.status = results::Status::inconclusive;
  }
  return result;
}

Explorer::Repeat Explorer::replay(const Recorded& recorded, const Watch& watch) {
  const Witness witness{recorded.program ? decode_program(*recorded.program) : check::Program{},
                        decode_schedule(recorded.schedule)};
  Judge judge(executor(), recorded.race_rules, false);
  Repeat repeat;
  drive([&] { repeat = trace(judge, witness); }, watch);
  return repeat;
}

Explorer::Repeat Explorer::trace(Judge& judge, const Witness& witness) {
  const Outcome* outcome =
      &executor().perform(witness.program, {.schedule = witness.schedule, .detail = Detail::steps});
  // In code that has changed since, more races may have to be passed.
  if (outcome->ending == Ending::failed && judge.ignores(outcome->fault)) {
    Plan plan{.schedule = witness.schedule, .detail = Detail::steps};
    const std::uint32_t forgiven = witness.schedule.conditions.passed_races;
    plan.schedule.conditions = judge.perform(witness.program, plan, forgiven).schedule.conditions;
    outcome = &executor().perform(witness.program, plan);
  }
  require_supported(*outcome, executor().symbols());
  Repeat repeat{fmt::format("{:016x}", outcome->hash)};
  if (outcome->ending == Ending::failed) {
    results::Failure& failure = repeat.failure.emplace(explain(outcome->fault, outcome->trace, executor().symbols()));
    failure.schedule_hash = repeat.schedule_hash;
    failure.replay["schedule"] =
        encode({outcome->schedule.conditions, outcome->schedule.departures, witness.schedule.script});
    complete(failure, witness, *outcome);
  }
  return repeat;
}

}  // namespace stressprim::explore
