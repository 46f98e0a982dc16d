
#include <stressprim/scenarios/check/programs.hpp>
#include <stressprim/scenarios/check/stress/allocation.hpp>
#include <stressprim/scenarios/check/stress/rounds.hpp>
#include <stressprim/scenarios/check/text.hpp>
#include <stressprim/scenarios/engine/machine.hpp>
#include <stressprim/scenarios/runner/jobs.hpp>
#include <stressprim/scenarios/runner/plugins.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>
#include <stressprim/scenarios/runner/stress/request.hpp>

namespace stressprim::runner {
namespace {

results::Failure describe_failure(const check::Contract& contract, const check::RoundFailure& found) {
  results::Failure failure{
      .kind = found.kind, .message = found.message, .signal = found.signal, .stacks = found.stacks};
  const std::string config = contract.text(found.history.config);
  if (!config.empty()) failure.message += " (with " + config + ")";
  if (std::string advice = contract.advice(found.kind); !advice.empty()) failure.notes.push_back(std::move(advice));
  failure.history = check::to_events(contract, found.history, found.impossible);
  return failure;
}

results::Case case_from_outcome(const engine::CaseSpec& spec, const check::Contract& contract,
                                const check::SubjectFactory& subject, const check::StressOutcome& outcome) {
  results::Case result = blank_case(spec);
  if (outcome.failure) {
    fail(result, describe_failure(contract, *outcome.failure));
  } else if (!outcome.doubt.empty()) {
    result.status = results::Status::inconclusive;
    result.reason = outcome.doubt;
  }
  result.counters = {outcome.counters.begin(), outcome.counters.end()};
  result.counters["peak_memory_bytes"] = static_cast<double>(engine::peak_memory());
  result.unchecked = check::unchecked(contract, subject);
  if (!outcome.failure) check::note_unseen(contract, result);
  if (!outcome.left_out.empty()) result.unchecked.push_back(outcome.left_out);
  if (!check::can_fail_allocations) result.unchecked.emplace_back("failing allocations (under ThreadSanitizer)");
  if (contract.claims_lock_freedom()) result.unchecked.emplace_back("lock-freedom (which explore checks)");
  if (spec.threads == 1) result.unchecked.emplace_back("concurrency (one thread)");
  return result;
}

}  // namespace

results::Case ask_stress(const Launch& launch, const engine::CaseSpec& spec, engine::Nanoseconds duration,
                         std::optional<engine::Nanoseconds> hang_timeout, bool scouts) {
  // The child judges hangs itself. This is the last resort, for a thread that neither sleeps nor ever gets to run.
  constexpr engine::Nanoseconds a_minute = 60'000'000'000;
  const engine::Nanoseconds timeout = a_minute + launch.timeout;
  const Json arguments{
      {"plugins", launch.plugins},
      {"case", spec},
      {"pin", launch.pin},
      {"scouts", scouts},
      {"duration_ns", duration},
      {"patience_ns", hang_timeout.value_or(std::chrono::nanoseconds(check::default_patience).count())}};
  Child child(launch.program);
  auto result = child.request("stress", arguments, timeout).as<results::Case>();
  if (!result.failure) child.finish(timeout);
  return result;
}

Json answer_stress(Server& server, Field arguments) {
  const auto spec = arguments.get<engine::CaseSpec>("case");
  static engine::Catalog catalog;
  load_catalog(catalog, arguments.get<std::vector<std::string>>("plugins"), spec.kind == "peer");
  const auto& implementation = *catalog.implementation(spec.primitive, spec.implementation);
  const check::Contract& contract = *catalog.contract(implementation);
  const check::SubjectFactory& subject = *implementation.subject;

  // Static, since unwinding from an exception would otherwise wait for workers that may never return.
  static engine::Workers workers(spec.threads);
  const check::StressOutcome outcome =
      check::stress_rounds(workers, contract, subject,
                           {.duration = std::chrono::nanoseconds(arguments.at("duration_ns").integer()),
                            .patience = std::chrono::nanoseconds(arguments.at("patience_ns").integer()),
                            .seed = spec.seed,
                            .pin = arguments.at("pin").boolean(),
                            .scouts = arguments.at("scouts").boolean(),
                            .watch = [&](bool progressed) { server.watch(progressed); }});
  const auto& failure = outcome.failure;
  if (!failure) implementation.module->require_no_failed_assertion();
  Json answer = case_from_outcome(spec, contract, subject, outcome);
  if (failure) server.answer_and_exit(answer);
  return answer;
}

}  // namespace stressprim::runner
