#include <algorithm>
#include <cmath>
#include <utility>

#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/scenarios/engine/pass_audit.hpp>

namespace stressprim::engine {
namespace {

const std::vector<Segment>& segments_of(const WorkerMeter& worker) { return worker.tally().log.value().segments(); }

// The fraction of `span` that `part` is.
double fraction_of(Span span, Nanoseconds part) {
  return span.length() == 0 ? 0 : static_cast<double>(part) / static_cast<double>(span.length());
}

// Finds the segments that are much longer than their worker's others, for a reason that is no worker's loss. Where all
// segments are long, none is more likely to be hit than another, and none is a stall.
class StallFinder {
 public:
  explicit StallFinder(const Meters& workers) {
    for (const WorkerMeter& worker : workers) {
      std::vector<Nanoseconds> lengths;
      with_loss_.emplace_back();
      for (const Segment& segment : segments_of(worker)) {
        // The short segment at the end of a pass does not count towards the usual length.
        if (segment.span.length() > segment_length / 2) lengths.push_back(segment.span.length() - segment.loss.total());
        if (segment.loss.total() > 0) with_loss_.back().push_back(&segment);
      }
      std::sort(lengths.begin(), lengths.end());
      const Nanoseconds usual = lengths.empty() ? 0 : lengths[(lengths.size() - 1) / 2];
      longest_usual_.push_back(2 * std::max(usual, segment_length));
    }
  }

  [[nodiscard]] bool is_stall(std::size_t worker, Span span) const {
    const Nanoseconds excess = span.length() - longest_usual_[worker];
    return excess > 0 && excess > lost_during(span);
  }

  // The time that all workers together lost during `span`.
  [[nodiscard]] Nanoseconds lost_during(Span span) const {
    double lost = 0;
    for (const std::vector<const Segment*>& segments : with_loss_) {
      const auto is_earlier = [&](const Segment* segment) { return segment->lost_in.end <= span.begin; };
      auto next = std::partition_point(segments.begin(), segments.end(), is_earlier);
      for (; next != segments.end() && (*next)->lost_in.begin < span.end; ++next) {
        const Span lost_in = (*next)->lost_in;
        lost += static_cast<double>((*next)->loss.total()) * fraction_of(lost_in, lost_in.within(span).length());
      }
    }
    return static_cast<Nanoseconds>(lost);
  }

 private:
  std::vector<Nanoseconds> longest_usual_;
  std::vector<std::vector<const Segment*>> with_loss_;  // of each worker, in order
};

// The part of a pass in which all its workers had their CPUs.
//
// Time that is spoiled for one worker is dropped for all, since the others then wait for it or run without contention.
// A stall of the implementation's own is long, so disturbances hit it more often than other segments. Dropping it would
// flatter the implementation: it is kept whole, less only what the stalled worker itself lost.
struct CleanPart {
  double operations = 0;
  double seconds = 0;       // that were measured, so without the pauses between rounds
  Nanoseconds kept = 0;     // with those pauses
  Nanoseconds dropped = 0;  // likewise
  bool has_stalls = false;
  Nanoseconds lost_in_stalls = 0;
  double worst_hit_stall = 0;  // the largest share of a stall that workers lost meanwhile
  Loss loss;                   // of all workers
};

CleanPart find_clean_part(const Meters& workers, Span window) {
  const StallFinder finder(workers);
  CleanPart clean;
  std::vector<Span> spoiled;
  std::vector<Span> stalls;
  std::vector<Span> own_losses;
  std::vector<const Segment*> usual;
  for (const WorkerMeter& worker : workers) {
    for (const Segment& segment : segments_of(worker)) {
      clean.loss += segment.loss;
      spoiled.push_back(segment.spoiled.within(window));
      if (!finder.is_stall(worker.place().worker, segment.span)) {
        usual.push_back(&segment);
        continue;
      }
      const Span stall = segment.span.within(window);
      const double share = fraction_of(segment.span, stall.length());
      const auto lost = static_cast<Nanoseconds>(share * static_cast<double>(segment.loss.total()));
      stalls.push_back(stall);
      own_losses.push_back(Span{stall.end - lost, stall.end}.within(stall));
      clean.operations += share * static_cast<double>(segment.operations);
      const Nanoseconds lost_meanwhile = finder.lost_during(stall);
      clean.has_stalls = true;
      clean.lost_in_stalls += lost_meanwhile;
      clean.worst_hit_stall = std::max(clean.worst_hit_stall, fraction_of(stall, lost_meanwhile));
    }
  }

  Spans dropped;
  Spans kept_whole;
  dropped.add_all(std::move(spoiled));
  kept_whole.add_all(std::move(stalls));
  dropped = dropped.without(kept_whole);
  dropped.add_all(std::move(own_losses));
  clean.dropped = dropped.length();
  clean.kept = window.length() - clean.dropped;

  const auto kept_share = [&](const Segment& segment) {
    const Span inside = segment.span.within(window);
    return fraction_of(segment.span, inside.length() - dropped.overlap(inside));
  };
  for (const Segment* segment : usual)
    clean.operations += kept_share(*segment) * static_cast<double>(segment->operations);
  for (const Segment& segment : segments_of(workers.front())) {
    clean.seconds += kept_share(segment) * static_cast<double>(segment.span.length() - segment.paused) * 1e-9;
  }
  return clean;
}

// The share of a pass that may be in doubt. It is wider than a segment's, as what is known of a whole pass is coarse.
constexpr double tolerated_doubt = 2 * tolerated_loss;

double in_seconds(Nanoseconds time) { return static_cast<double>(time) * 1e-9; }

bool exceeds_doubt(Nanoseconds part, Nanoseconds whole) {
  return static_cast<double>(part) > tolerated_doubt * static_cast<double>(whole);
}

// From the opening to the close, or under a rate to the first worker's stop.
Span working_time(const Window& window, const Meters& meters) {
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
StealTimes steal_seen(const Meters& meters) {
  StealTimes seen;
  for (const WorkerMeter& meter : meters) {
    const WorkerTally& tally = meter.tally();
    Nanoseconds stolen = 0;
    if (tally.log) {
      for (const Segment& segment : tally.log->segments()) stolen += segment.loss.stolen;
    }
    const auto [first_cpu, last_cpu] = tally.cpus;
    seen[static_cast<unsigned>(first_cpu)] += stolen;
    if (last_cpu != first_cpu) seen[static_cast<unsigned>(last_cpu)] += stolen;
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

void PassAuditor::review(Meters& meters, PassResult& result) const {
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
    review_segments(meters, result);
  }
  // Workers cannot see steal while they sleep, nor when the kernel counts it as their CPU time.
  if (static_cast<double>(most_unseen) > tolerated_loss * static_cast<double>(working_time(window_, meters).length())) {
    reject(result.audit, results::host_took_cpus);
  }
}

void PassAuditor::review_segments(Meters& meters, PassResult& result) const {
  Latencies disturbed;
  Latencies partly_disturbed;
  for (WorkerMeter& meter : meters) {
    SegmentLog& log = meter.tally().log.value();
    merge_latencies(result.latency, log.latencies().undisturbed());
    merge_latencies(disturbed, log.latencies().disturbed());
    merge_latencies(partly_disturbed, log.latencies().partly_disturbed());
  }
  const PassOptions& options = window_.options();
  const Span window = working_time(window_, meters);
  const CleanPart clean = find_clean_part(meters, window);
  const std::string_view cause =
      clean.loss.stolen > clean.loss.queued ? results::host_took_cpus : results::others_took_cpus;
  const bool too_little = 2 * clean.kept < std::min(options.duration, window.length()) ||
                          (clean.dropped > 0 && (clean.operations == 0 || clean.seconds == 0));
  // A loss just after the window drops none of its time, but may spoil the only segment with latencies.
  const bool no_latencies = options.timed && !has_samples(result.latency) &&
                            (clean.dropped > 0 || has_samples(disturbed) || has_samples(partly_disturbed));
  PassAudit& audit = result.audit;
  if (too_little || no_latencies) reject(audit, cause);
  // A stall that a disturbance overlapped may or may not have been lengthened by it. A retake would favour the passes
  // without a stall.
  if (exceeds_doubt(clean.lost_in_stalls, clean.kept)) audit.throughput_doubt = cause;
  if (clean.worst_hit_stall > tolerated_doubt) audit.latency_doubt = cause;

  if (clean.has_stalls || !audit.latency_doubt.empty()) merge_latencies(result.latency, partly_disturbed);
  if (!audit.latency_doubt.empty()) merge_latencies(result.latency, disturbed);
  if (clean.dropped == 0 || audit.take.worth_retaking) return;
  audit.dropped_seconds = in_seconds(clean.dropped);
  const double seconds = static_cast<double>(result.operations) * clean.seconds / clean.operations;
  // A timetable that was kept in spite of the disturbance needs no correction, and a correction must not give more than
  // the requested rate.
  result.seconds = options.rate == 0 ? seconds
                                     : std::max(std::min(seconds, result.seconds),
                                                static_cast<double>(result.turns_taken) / options.rate);
}

// Workers that outnumber the CPUs must wait for them. But unless they sleep, this process keeps all the CPUs busy.
void PassAuditor::review_shared_cpus(const Meters& meters, bool stolen, PassResult& result) const {
  const Nanoseconds available =
      working_time(window_, meters).length() * static_cast<Nanoseconds>(window_.options().shared_cpus);
  const Nanoseconds used = std::llround(result.usage.cpu_seconds * 1e9) +
                           window_.clock().helper_cpu_time(window_.threads()) - helper_cpu_time_before_;
  if (result.usage.voluntary_switches == 0 && available - used > segment_length &&
      exceeds_doubt(available - used, available)) {
    reject(result.audit, stolen ? results::host_took_cpus : results::others_took_cpus);
  }
}

}  // namespace stressprim::engine
