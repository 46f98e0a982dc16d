#include <algorithm>
#include <cmath>
#include <set>

#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/scenarios/engine/clean_part.hpp>
#include <stressprim/scenarios/engine/pass_audit.hpp>

namespace stressprim::engine {
namespace {

// The share of a pass that may be in doubt. It is wider than a piece's, as what is known of a whole pass is coarse.
constexpr double tolerated_doubt = 2 * tolerated_loss;

double in_seconds(Nanoseconds time) { return static_cast<double>(time) * 1e-9; }

bool exceeds_doubt(Nanoseconds part, Nanoseconds whole) {
  return static_cast<double>(part) > tolerated_doubt * static_cast<double>(whole);
}

// From the opening to the close, or under a rate to the first worker's stop.
Span working_time(const Window& window, const std::deque<WorkerMeter>& meters) {
  Span span{window.opened_at(), window.closed_at()};
  if (span.end != 0) return span;
  span.end = meters.front().tally().stopped_at;
  for (const WorkerMeter& meter : meters) span.end = std::min(span.end, meter.tally().stopped_at);
  return span;
}

void reject(PassAudit& audit, std::string_view cause) {
  audit.throughput_doubt = audit.latency_doubt = cause;
  audit.take.worth_retaking = true;
}

// For each CPU that a worker used, the steal that the workers there noticed themselves.
StealTimes steal_seen(const std::deque<WorkerMeter>& meters) {
  StealTimes seen;
  for (const WorkerMeter& meter : meters) {
    const WorkerTally& tally = meter.tally();
    Nanoseconds stolen = 0;
    if (tally.log) {
      for (const Piece& piece : tally.log->pieces()) stolen += piece.loss.stolen;
    }
    for (const int cpu : std::set(tally.cpus.begin(), tally.cpus.end())) seen[static_cast<unsigned>(cpu)] += stolen;
  }
  return seen;
}

bool has_samples(const Latencies& latencies) {
  return std::any_of(latencies.begin(), latencies.end(), [](const auto& kind) { return kind.count() != 0; });
}

}  // namespace

PassAuditor::PassAuditor(const Window& window)
    : window_(window),
      steal_before_(window.clock().steal_times()),
      helper_cpu_time_before_(window.clock().helper_cpu_time(window.threads())) {}

void PassAuditor::review(std::deque<WorkerMeter>& meters, PassResult& result) const {
  const StealTimes steal_after = window_.clock().steal_times();
  Nanoseconds steal = 0;
  Nanoseconds most_unseen = 0;
  for (const auto& [cpu, seen] : steal_seen(meters)) {
    if (!steal_before_.contains(cpu) || !steal_after.contains(cpu)) continue;
    const Nanoseconds counted = std::max<Nanoseconds>(steal_after.at(cpu) - steal_before_.at(cpu), 0);
    steal += counted;
    most_unseen = std::max(most_unseen, counted - steal_tick - seen);  // the count may have been about to tick
  }
  result.audit.steal_seconds = in_seconds(steal);
  result.audit.take.extended = window_.extended();

  if (window_.options().oversubscribed) {
    review_shared_cpus(meters, steal > 0, result);
  } else {
    review_pieces(meters, result);
  }
  // Workers cannot see steal while they sleep, nor when the kernel counts it as their CPU time.
  if (static_cast<double>(most_unseen) > tolerated_loss * static_cast<double>(working_time(window_, meters).length())) {
    reject(result.audit, results::host_took_cpus);
  }
}

void PassAuditor::review_pieces(std::deque<WorkerMeter>& meters, PassResult& result) const {
  std::vector<std::span<const Piece>> pieces;
  Latencies disturbed;
  Latencies grazed;
  for (WorkerMeter& meter : meters) {
    PieceLog& log = meter.tally().log.value();
    pieces.emplace_back(log.pieces());
    merge_latencies(result.latency, log.latencies().undisturbed());
    merge_latencies(disturbed, log.latencies().disturbed());
    merge_latencies(grazed, log.latencies().grazed());
  }
  const PassOptions& options = window_.options();
  const Span window = working_time(window_, meters);
  const CleanPart clean = find_clean_part(pieces, window);
  const std::string_view cause =
      clean.loss.stolen > clean.loss.queued ? results::host_took_cpus : results::others_took_cpus;
  const bool too_little = 2 * clean.kept < std::min(options.duration, window.length()) ||
                          (clean.dropped > 0 && (clean.operations == 0 || clean.seconds == 0));
  // A loss just after the window drops none of its time, but may spoil the only piece with latencies.
  const bool no_latencies = options.timed && !has_samples(result.latency) &&
                            (clean.dropped > 0 || has_samples(disturbed) || has_samples(grazed));
  PassAudit& audit = result.audit;
  if (too_little || no_latencies) reject(audit, cause);
  // A stall that a disturbance overlapped may or may not have been lengthened by it. A retake would favour the passes
  // without a stall.
  if (exceeds_doubt(clean.lost_in_stalls, clean.kept)) audit.throughput_doubt = cause;
  if (clean.worst_hit_stall > tolerated_doubt) audit.latency_doubt = cause;

  if (clean.has_stalls || !audit.latency_doubt.empty()) merge_latencies(result.latency, grazed);
  if (!audit.latency_doubt.empty()) merge_latencies(result.latency, disturbed);
  if (clean.dropped == 0 || audit.take.worth_retaking) return;
  audit.dropped_seconds = in_seconds(clean.dropped);
  const double seconds = static_cast<double>(result.operations) * clean.seconds / clean.operations;
  // A timetable that was kept in spite of the disturbance needs no correction, and none may beat it.
  result.seconds = options.rate == 0 ? seconds
                                     : std::max(std::min(seconds, result.seconds),
                                                static_cast<double>(result.turns_taken) / options.rate);
}

// Workers that outnumber the CPUs must wait for them. But unless they sleep, this process keeps all the CPUs busy.
void PassAuditor::review_shared_cpus(const std::deque<WorkerMeter>& meters, bool stolen, PassResult& result) const {
  const Nanoseconds available =
      working_time(window_, meters).length() * static_cast<Nanoseconds>(window_.options().shared_cpus);
  const Nanoseconds used = std::llround(result.usage.cpu_seconds * 1e9) +
                           window_.clock().helper_cpu_time(window_.threads()) - helper_cpu_time_before_;
  if (result.usage.voluntary_switches == 0 && available - used > piece_length &&
      exceeds_doubt(available - used, available)) {
    reject(result.audit, stolen ? results::host_took_cpus : results::others_took_cpus);
  }
}

}  // namespace stressprim::engine
