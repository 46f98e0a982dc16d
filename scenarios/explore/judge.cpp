#include <algorithm>
#include <csignal>

#include <stressprim/scenarios/explore/judge.hpp>
#include <stressprim/scenarios/explore/race_rules.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t most_findings = 50'000;
constexpr std::size_t most_racy_places = 256;

// libstdc++ before 13 gives up the lock of an atomic<shared_ptr> with relaxed order after a load.
bool is_excused(const results::Frame& frame) { return frame.file.ends_with("/shared_ptr_atomic.h"); }

std::uint64_t hash_of(const Fault& fault) {
  std::uint64_t hash = std::hash<std::string>{}(fault.evidence.empty() ? fault.message : fault.kind);
  for (const Evidence& evidence : fault.evidence) {
    for (const std::uintptr_t pc : evidence.stack) hash = engine::mix(hash + pc);
    if (evidence.at.object.kind != Object::Kind::other) continue;
    hash = engine::mix(hash + reinterpret_cast<std::uintptr_t>(evidence.at.step.address));
  }
  return hash;
}

}  // namespace

Judge::Judge(Executor& executor, std::vector<RaceRule> rules, bool keep_going)
    : executor_(executor), rules_(std::move(rules)), passes_races_(keep_going || !rules_.empty()) {}

const Judge::Finding& Judge::look_up(const Fault& fault) {
  if (findings_.size() == most_findings) findings_.clear();
  const auto [entry, fresh] = findings_.try_emplace(hash_of(fault), Finding{Ruling::counts, fault.kind});
  Finding& finding = entry->second;
  if (!fresh) return finding;

  symbols::Symbols& symbols = executor_.symbols();
  std::set<std::string> places;
  for (const Evidence& evidence : fault.evidence) {
    const std::vector<results::Frame> stack = symbols.stack(evidence.stack);
    places.insert(symbols::place_of(symbols::own_frame(stack)));
    if (fault.kind != "data-race") continue;
    std::string global = symbols.global_at(reinterpret_cast<std::uintptr_t>(evidence.at.step.address));
    global.resize(std::min(global.size(), global.find('+')));
    if (std::ranges::any_of(rules_, [&](const RaceRule& rule) { return matches(rule, stack, global); })) {
      finding.ruling = Ruling::ignored;
    } else if (std::ranges::any_of(symbols.stack(std::span(evidence.stack).first(1)), is_excused)) {
      finding.ruling = Ruling::excused;
    }
  }
  for (const std::string& place : places) finding.identity += ' ' + place;
  if (fault.kind == "exit") finding.identity += fault.message;
  return finding;
}

bool Judge::ignores(const Fault& fault) { return fault.kind == "data-race" && look_up(fault).ruling != Ruling::counts; }

void Judge::note_reported(const Fault& fault) { reported_.insert(look_up(fault).identity); }

bool Judge::counts(const Fault& fault) {
  const Finding& finding = look_up(fault);
  if (finding.ruling == Ruling::counts && !reported_.contains(finding.identity)) return true;
  if (finding.ruling == Ruling::ignored) ignored_.insert(finding.identity);
  if (finding.ruling == Ruling::excused || fault.kind != "data-race") return false;
  for (const Evidence& evidence : fault.evidence) {
    const auto place = executor_.place_of(evidence.at.site.pc);
    if (!place || racy_places_.size() == most_racy_places || std::ranges::count(racy_places_, *place) > 0) continue;
    racy_places_.push_back(*place);
  }
  return false;
}

// Many tests sleep for 10 ms and take it that another thread has run by then.
bool Judge::is_due_to_delay(const Outcome& outcome) {
  const Fault& fault = outcome.fault;
  const bool is_assertion = fault.kind == "exit" || (fault.signal == SIGABRT && fault.message.starts_with("assertion"));
  if (!executor_.is_whole_program() || !is_assertion || outcome.skipped_time <= common_delay) return false;
  if (!slow_failure_ || outcome.skipped_time < slow_failure_->delay)
    slow_failure_ = {fault.message, outcome.skipped_time};
  return true;
}

// libstdc++ before 16 looks for waiters with no fence after the caller's store, so one that is not seq_cst may be slept
// through.
bool Judge::is_due_to_library(const Outcome& outcome) {
  return outcome.run.slept_past_store && std::ranges::any_of(outcome.fault.evidence, [&](const Evidence& evidence) {
           return executor_.symbols()
               .stack(std::span(evidence.stack).first(1))
               .front()
               .file.ends_with("/atomic_wait.h");
         });
}

Outcome& Judge::perform(const check::Program& program, Plan plan, std::uint32_t forgiven) {
  plan.schedule.conditions.passed_races = passes_races_ ? UINT32_MAX : forgiven;
  plan.most_steps = most_steps_;
  if (passes_races_) plan.detail = std::max(plan.detail, Detail::stacks);
  Outcome& outcome = executor_.perform(program, plan);
  if (!passes_races_ && outcome.ending == Ending::failed && ignores(outcome.fault)) {
    passes_races_ = true;
    return perform(program, std::move(plan), forgiven);
  }
  if (passes_races_) {
    outcome.schedule.conditions.passed_races = outcome.racing_accesses;
    for (const Race& race : outcome.races) {
      if (race.number < forgiven || !counts(race.fault)) continue;
      outcome.ending = Ending::failed;
      outcome.fault = race.fault;
      outcome.schedule.conditions.passed_races = race.number;
      return outcome;
    }
  }
  if (outcome.ending == Ending::failed && is_due_to_library(outcome)) {
    outcome.ending = Ending::redundant;
    outcome.limits |= Limit::library_wait;
  }
  if (outcome.ending == Ending::failed &&
      ((!reported_.empty() && !counts(outcome.fault)) || is_due_to_delay(outcome))) {
    outcome.ending = Ending::completed;
  }
  return outcome;
}

}  // namespace stressprim::explore
