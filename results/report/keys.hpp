// The keys of each part of a report, listed once for both the reader and the writer. `Keys` has:
//
//   required(key, member)   always written; reading fails without it
//   always(key, member)     always written; reading may do without
//   optional(key, member)   written unless it is empty, zero or false
//   bounds(interval)        "low" and "high", both or neither
#pragma once

#include <concepts>
#include <type_traits>

#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

template <class T, class Part>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Part>;

void list_keys(auto& keys, MaybeConst<Context> auto& context) {
  keys.always("version", context.version);
  keys.always("commit", context.commit);
  keys.always("compiler", context.compiler);
  keys.always("flags", context.flags);
  keys.always("cpu", context.cpu);
  keys.always("usable_cpus", context.usable_cpus);
  keys.optional("cpu_quota", context.cpu_quota);
  keys.optional("affinity", context.affinity);
  keys.always("clock_overhead_ns", context.clock_overhead_ns);
  keys.optional("clock_resolution_ns", context.clock_resolution_ns);
  keys.optional("date", context.date);
  keys.optional("host", context.host);
  keys.optional("kernel", context.kernel);
  keys.optional("command_line", context.command_line);
}

void list_keys(auto& keys, MaybeConst<Shard> auto& shard) {
  keys.required("index", shard.index);
  keys.required("count", shard.count);
  keys.always("selection", shard.selection);
  keys.always("selected_cases", shard.selected_cases);
}

void list_keys(auto& keys, MaybeConst<Repetition> auto& repetition) {
  keys.always("operations", repetition.operations);
  keys.always("seconds", repetition.seconds);
  keys.required("throughput", repetition.throughput);
  keys.optional("worker_operations", repetition.worker_operations);
  keys.always("cpu_seconds", repetition.cpu_seconds);
  keys.always("voluntary_switches", repetition.voluntary_switches);
  keys.always("involuntary_switches", repetition.involuntary_switches);
  keys.optional("peak_memory_bytes", repetition.peak_memory_bytes);
  keys.optional("round_trip_ns", repetition.round_trip_ns);
  keys.optional("counters", repetition.counters);
  keys.optional("latency_ns", repetition.latency_ns);
  keys.optional("disturbed", repetition.disturbed);
  keys.optional("retakes", repetition.retakes);
  keys.optional("dropped_seconds", repetition.dropped_seconds);
  keys.optional("steal_seconds", repetition.steal_seconds);
}

void list_keys(auto& keys, MaybeConst<Event> auto& event) {
  keys.required("thread", event.thread);
  keys.required("operation", event.operation);
  keys.optional("result", event.result);
  keys.always("start", event.start);
  keys.always("end", event.end);
  keys.optional("pending", event.pending);
  keys.optional("culprit", event.culprit);
}

void list_keys(auto& keys, MaybeConst<Step> auto& step) {
  keys.required("thread", step.thread);
  keys.required("what", step.what);
  keys.optional("file", step.file);
  keys.optional("line", step.line);
  keys.optional("key", step.key);
}

void list_keys(auto& keys, MaybeConst<Frame> auto& frame) {
  keys.optional("function", frame.function);
  keys.optional("file", frame.file);
  keys.optional("line", frame.line);
  keys.optional("module", frame.module);
  keys.optional("plumbing", frame.plumbing);
}

void list_keys(auto& keys, MaybeConst<Stack> auto& stack) {
  keys.required("title", stack.title);
  keys.always("frames", stack.frames);
}

void list_keys(auto& keys, MaybeConst<Failure> auto& failure) {
  keys.required("kind", failure.kind);
  keys.always("message", failure.message);
  keys.optional("signal", failure.signal);
  keys.optional("notes", failure.notes);
  keys.optional("stacks", failure.stacks);
  keys.optional("output", failure.output);
  keys.optional("rerun", failure.rerun);
  keys.optional("history", failure.history);
  keys.optional("steps", failure.steps);
  keys.optional("schedule_hash", failure.schedule_hash);
  keys.optional("replay", failure.replay);
}

void list_keys(auto& keys, MaybeConst<Rate> auto& rate) {
  keys.required("offered", rate.offered);
  keys.always("sustained", rate.sustained);
}

void list_keys(auto& keys, MaybeConst<Input> auto& input) {
  keys.always("name", input.name);
  keys.always("digest", input.digest);
}

void list_keys(auto& keys, MaybeConst<Estimate> auto& estimate) {
  keys.required("median", estimate.median);
  keys.bounds(estimate.interval);
}

void list_keys(auto& keys, MaybeConst<Change> auto& change) {
  keys.required("estimate", change.estimate);
  keys.bounds(change.interval);
}

void list_keys(auto& keys, MaybeConst<MetricVerdict> auto& finding) {
  keys.required("metric", finding.metric);
  keys.always("threshold", finding.threshold);
  keys.required("verdict", finding.verdict);
  keys.optional("base", finding.base);
  keys.optional("head", finding.head);
  keys.optional("change", finding.change);
  keys.optional("detectable", finding.detectable);
  keys.always("samples", finding.samples);
  keys.optional("reason", finding.reason);
}

void list_keys(auto& keys, MaybeConst<Part> auto& part) {
  keys.required("index", part.index);
  keys.required("count", part.count);
  keys.optional("split", part.split);
}

void list_keys(auto& keys, MaybeConst<Place> auto& place) {
  keys.required("access", place.access);
  keys.always("offset", place.offset);
  keys.optional("field", place.field);
  keys.optional("function", place.function);
  keys.optional("file", place.file);
  keys.optional("line", place.line);
}

void list_keys(auto& keys, MaybeConst<HotLine> auto& line) {
  keys.required("kind", line.kind);
  keys.required("share", line.share);
  keys.always("transfers", line.transfers);
  keys.always("false_sharing_transfers", line.false_sharing_transfers);
  keys.always("spin_transfers", line.spin_transfers);
  keys.always("lines", line.lines);
  keys.always("object", line.object);
  keys.always("offsets", line.offsets);
  keys.always("places", line.places);
  keys.optional("remedy", line.remedy);
}

void list_keys(auto& keys, MaybeConst<HotLock> auto& lock) {
  keys.required("object", lock.object);
  keys.always("locks", lock.locks);
  keys.always("acquisitions", lock.acquisitions);
  keys.always("waits", lock.waits);
  keys.always("work_share", lock.work_share);
  keys.always("place", lock.place);
}

void list_keys(auto& keys, MaybeConst<Ceiling> auto& ceiling) {
  keys.required("seconds", ceiling.seconds);
  keys.optional("throughput", ceiling.throughput);
  keys.always("transfer_ns", ceiling.transfer_ns);
  keys.always("cause", ceiling.cause);
}

void list_keys(auto& keys, MaybeConst<Case> auto& one) {
  keys.required("id", one.id);
  keys.always("primitive", one.primitive);
  keys.always("scenario", one.scenario);
  keys.always("implementation", one.implementation);
  keys.always("kind", one.kind);
  keys.optional("version", one.version);
  keys.always("threads", one.threads);
  keys.always("params", one.params);
  keys.always("seed", one.seed);
  keys.optional("rate", one.rate);
  keys.optional("input", one.input);
  keys.optional("source", one.source);
  keys.required("status", one.status);
  keys.optional("reason", one.reason);
  keys.optional("failure", one.failure);
  keys.optional("further_failures", one.further_failures);
  keys.optional("verdict", one.verdict);
  keys.optional("time_change", one.time_change);
  keys.optional("findings", one.findings);
  keys.optional("throughput", one.throughput);
  keys.optional("ratio", one.ratio);
  keys.optional("baseline", one.baseline);
  keys.optional("unreliable", one.unreliable);
  keys.optional("latency_ns", one.latency_ns);
  keys.always("counters", one.counters);
  keys.optional("ceiling", one.ceiling);
  one.is_simulated() ? keys.always("hot_lines", one.hot_lines) : keys.optional("hot_lines", one.hot_lines);
  one.is_simulated() ? keys.always("hot_locks", one.hot_locks) : keys.optional("hot_locks", one.hot_locks);
  keys.always("repetitions", one.repetitions);
  keys.always("warnings", one.warnings);
  keys.optional("unchecked", one.unchecked);
  keys.optional("unreached", one.unreached);
  keys.optional("part", one.part);
  // A part alone proves nothing.
  keys.optional(one.part ? "exhaustive_part" : "exhaustive", one.exhaustive);
}

void list_keys(auto& keys, MaybeConst<Source> auto& source) {
  keys.always("file", source.file);
  keys.optional("shard", source.shard);
  keys.always("context", source.context);
  keys.optional("base_context", source.base_context);
}

void list_keys(auto& keys, MaybeConst<Report> auto& report) {
  keys.required("command", report.command);
  keys.required("complete", report.complete);
  keys.always("context", report.context);
  keys.optional("base_context", report.base_context);
  keys.optional("shard", report.shard);
  keys.optional("sources", report.sources);
  keys.optional("warnings", report.warnings);
  keys.required("cases", report.cases);
}

}  // namespace stressprim::results
