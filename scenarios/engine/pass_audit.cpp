#include <algorithm>
#include <cmath>
#include <set>

#include <stressprim/results/disturbance.hpp>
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

struct Steal {
  Nanoseconds counted = 0;
  Nanoseconds certain = 0;  // since a count may have been about to tick
};

Steal steal_on_workers_cpus(const StealTimes& before, const StealTimes& after, const std::deque<WorkerMeter>& meters) {
  std::set<int> used;
  for (const WorkerMeter& meter : meters) used.insert(meter.tally().cpus.begin(), meter.tally().cpus.end());
  Steal steal;
  for (const auto& [cpu, time] : after) {
    const auto earlier = before.find(cpu);
    if (earlier == before.end() || time <= earlier->second || !used.contains(static_cast<int>(cpu))) continue;
    steal.counted += time - earlier->second;
    steal.certain += time - earlier->second - steal_tick;
  }
  return steal;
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
  const PassOptions& options = window_.options();
  const Steal steal = steal_on_workers_cpus(steal_before_, window_.clock().steal_times(), meters);
  result.audit.steal_seconds = in_seconds(steal.counted);
  result.audit.take.extended = window_.extended();

  // Workers cannot see steal while they sleep, nor on a kernel that counts it as their CPU time.
  const Loss seen = options.oversubscribed ? Loss() : review_pieces(meters, result);
  const auto cpus = static_cast<Nanoseconds>(std::min(options.workers, std::max<std::size_t>(steal_before_.size(), 1)));
  const Nanoseconds longest_cpu_time = std::max(working_time(window_, meters).length(), steal_tick) * cpus;
  if (exceeds_doubt(steal.certain - seen.total(), longest_cpu_time)) {
    reject(result.audit, results::host_took_cpus);
  } else if (options.oversubscribed) {
    review_shared_cpus(meters, steal.counted > 0, result);
  }
}

Loss PassAuditor::review_pieces(std::deque<WorkerMeter>& meters, PassResult& result) const {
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
  const bool no_latencies = options.timed && clean.dropped > 0 && !has_samples(result.latency);
  PassAudit& audit = result.audit;
  if (too_little || no_latencies) reject(audit, cause);
  // A stall that a disturbance overlapped may have been lengthened by it. A retake would favour passes without a stall.
  if (options.workers > 1 && exceeds_doubt(clean.lost_in_stalls, clean.kept)) audit.throughput_doubt = cause;
  if (clean.worst_hit_stall > tolerated_doubt) audit.latency_doubt = cause;

  if (clean.has_stalls || !audit.latency_doubt.empty()) merge_latencies(result.latency, grazed);
  if (!audit.latency_doubt.empty()) merge_latencies(result.latency, disturbed);
  if (clean.dropped == 0 || audit.take.worth_retaking) return clean.loss;
  audit.dropped_seconds = in_seconds(clean.dropped);
  const double seconds = static_cast<double>(result.operations) * clean.seconds / clean.operations;
  // A timetable that was kept in spite of the disturbance needs no correction, and none may beat it.
  result.seconds = options.rate == 0 ? seconds
                                     : std::max(std::min(seconds, result.seconds),
                                                static_cast<double>(result.turns_taken) / options.rate);
  return clean.loss;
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
