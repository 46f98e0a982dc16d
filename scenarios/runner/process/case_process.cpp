#include <algorithm>

#include <nlohmann/json.hpp>

#include <stressprim/scenarios/runner/process/case_process.hpp>
#include <stressprim/scenarios/runner/process/messages.hpp>

namespace stressprim::runner {
namespace {

// Starting workers and parsing an input report no progress, and a short --timeout is not meant for them.
engine::Nanoseconds start_up_timeout(const Launch& launch) {
  constexpr engine::Nanoseconds a_minute = 60'000'000'000;
  return std::max(launch.timeout, a_minute);
}

}  // namespace

results::Context ask_context(const Launch& launch) {
  return unpack(Child(launch.program).request("context", {}, launch.timeout), results::read_context);
}

PlannedCases ask_plan(const Launch& launch, const engine::Selection& selection) {
  const Json arguments{{"plugins", launch.plugins}, {"selection", selection_to_json(selection)}};
  PlannedCases plan;
  for (const Json& specs : Child(launch.program).request("plan", arguments, start_up_timeout(launch))) {
    engine::CaseGroup& group = plan.groups.emplace_back();
    for (const Json& spec : specs) {
      group.push_back(spec_from_json(spec));
      plan.modules[group.back().id] = spec.value("module", "");
    }
  }
  return plan;
}

CaseProcess::CaseProcess(const Launch& launch, const engine::CaseSpec& spec)
    : child_(launch.program), timeout_(launch.timeout) {
  const Json arguments{{"plugins", launch.plugins}, {"case", spec_to_json(spec)}, {"pin", launch.pin}};
  child_.request("open", arguments, start_up_timeout(launch)).at("warnings").get_to(warnings_);
}

Measurement CaseProcess::request(const MeasureRequest& wanted) {
  const Json arguments{
      {"duration_ns", wanted.duration}, {"latency", wanted.latency}, {"undisturbed", wanted.undisturbed}};
  const Json answer = child_.request("measure", arguments, timeout_);
  Measurement measured{.repetition = unpack(answer.at("repetition"), results::read_repetition),
                       .achieved_rate = answer.at("achieved_rate"),
                       .turns_missed = answer.at("turns_missed")};
  for (const auto& kind : answer.at("latency_ns").items()) {
    measured.latency_ns[kind.key()] = unpack(kind.value(), results::read_histogram);
  }
  return measured;
}

}  // namespace stressprim::runner
