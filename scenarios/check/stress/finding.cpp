#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <stressprim/scenarios/check/stress/finding.hpp>
#include <stressprim/scenarios/check/text.hpp>

namespace stressprim::check {
namespace {

Finding finding_in(const Round* round, Complaint complaint) {
  Finding finding{.kind = std::move(complaint.kind), .message = std::move(complaint.message)};
  if (round != nullptr) {
    finding.program = round->program;
    round->gather(finding.history);
  }
  return finding;
}

std::optional<Finding> failure_of(const Round& round, std::int64_t alive, Checker& checker, const Contract& contract) {
  if (const Complaint* complaint = round.complaint()) {
    Finding finding = finding_in(&round, *complaint);
    if (complaint->during) finding.message += during_text(contract, *complaint->during);
    return finding;
  }
  if (round.verdict == Verdict::violation) {
    Finding finding = finding_in(&round, {"wrong-result", {}});
    constexpr std::size_t short_enough = 8;
    Counterexample counterexample = checker.explain(finding.history, short_enough);
    finding.message = to_sentence(contract, counterexample);
    finding.history = std::move(counterexample.history);
    finding.impossible = counterexample.impossible;
    return finding;
  }
  if (alive < 0) return finding_in(&round, {"lifetime", "more values were destroyed than constructed"});
  if (alive == 0) return std::nullopt;
  const std::string values = alive == 1 ? "a value was" : fmt::format("{} values were", alive);
  return finding_in(&round, {"leak", values + " still alive after the object had been destroyed"});
}

// "get(2), within get_or_create(1)"
std::string place_of(const Recorder::Position& position, const Contract& contract) {
  std::string calls;
  for (const Event& event : position.log->events) {
    if (event.returned == never) calls = to_text(contract, event.call) + (calls.empty() ? "" : ", within ") + calls;
  }
  if (!calls.empty()) return calls;
  switch (position.activity) {
    case Recorder::Activity::constructing:
      return "the object's constructor";
    case Recorder::Activity::destroying:
      return "the object's destructor";
    case Recorder::Activity::checking:
      return "the model or its checker";
    default:
      return "the clean-up after its calls";
  }
}

}  // namespace

std::optional<Finding> find_failure(const Batch& batch, Checker& checker, const Contract& contract, bool count_leaks) {
  Ledger alive(batch.plan().rounds);
  for (std::size_t worker = 0; worker < batch.plan().workers(); ++worker) {
    std::ranges::transform(alive, batch.recorder(worker).ledger, alive.begin(), std::plus());
  }
  const std::optional<Complaint> foreign = Recorder::take_foreign(alive);

  std::optional<Finding> shortest;
  for (std::size_t index = 0; index < alive.size(); ++index) {
    auto found = failure_of(batch.round(index), count_leaks ? alive[index] : 0, checker, contract);
    if (found && (!shortest || found->history.events.size() < shortest->history.events.size())) shortest = found;
  }
  if (!shortest && foreign) return finding_in(nullptr, {foreign->kind, foreign->message + ", on a thread of its own"});
  return shortest;
}

Finding describe_hang(const Batch& batch, const Contract& contract, const Stall& stall) {
  struct Stuck {
    Recorder::Position position;
    bool asleep;
  };
  std::vector<Stuck> stuck;
  for (std::size_t worker = 0; worker < batch.plan().workers(); ++worker) {
    const Recorder::Position position = batch.recorder(worker).position();
    if (position.activity != Recorder::Activity::idle) stuck.push_back({position, stall.is_asleep(worker)});
  }
  std::ranges::sort(stuck, {},
                    [](const Stuck& one) { return std::pair(one.position.round->index, one.position.thread); });
  stuck.resize(std::min(stuck.size(), max_program_threads));

  const Round* first = stuck.empty() ? nullptr : stuck.front().position.round;
  std::string message = "no progress";
  for (const Stuck& one : stuck) {
    const std::string who =
        one.position.round == first ? fmt::format("thread {}", one.position.thread) : "on another object, a thread";
    message += fmt::format("{} {} {} in {}", &one == &stuck.front() ? ":" : ";", who, one.asleep ? "waits" : "spins",
                           place_of(one.position, contract));
  }
  Finding finding = finding_in(first, {std::ranges::all_of(stuck, &Stuck::asleep) ? "deadlock" : "livelock", message});
  finding.workers_stuck = true;
  return finding;
}

Finding describe_crash(const Contract& contract, const Crash& crash) {
  std::string message = crash.signal == 0
                            ? "the sanitizer found an error, printed above,"
                            : fmt::format("SIG{} ({})", ::sigabbrev_np(crash.signal), ::sigdescr_np(crash.signal));
  const Recorder::Position position = crash.recorder ? crash.recorder->position() : Recorder::Position{};
  if (position.round == nullptr) {
    message += " outside any call";
  } else {
    message += fmt::format(" on thread {} in {}", position.thread, place_of(position, contract));
    if (const Complaint* complaint = position.round->complaint()) message += "; before that, " + complaint->message;
  }
  Finding finding = finding_in(position.round, {"crash", message});
  finding.signal = crash.signal;
  finding.workers_stuck = true;
  return finding;
}

}  // namespace stressprim::check
