// What every command that runs or compares cases produces. Members are named as the keys of the JSON file, which
// docs/report.md describes; an empty text, an empty list and an absent optional are mostly left out of it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/results/errors.hpp>
#include <stressprim/results/json/json.hpp>
#include <stressprim/results/statistics/histogram.hpp>
#include <stressprim/results/statistics/median.hpp>

namespace stressprim::results {

inline constexpr int schema_version = 1;

enum class Status { passed, failed, inconclusive, skipped, error };
inline constexpr std::array<std::string_view, 5> status_names{"passed", "failed", "inconclusive", "skipped", "error"};

enum class Verdict { unchanged, improved, regressed, inconclusive, missing, new_case };
inline constexpr std::array<std::string_view, 6> verdict_names{"unchanged",    "improved", "regressed",
                                                               "inconclusive", "missing",  "new"};

constexpr std::string_view name(Status status) { return status_names[static_cast<std::size_t>(status)]; }
constexpr std::string_view name(Verdict verdict) { return verdict_names[static_cast<std::size_t>(verdict)]; }

struct Percentile {
  std::string_view name;
  double fraction;
};
inline constexpr std::array<Percentile, 4> percentiles{{{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}}};

using Numbers = std::map<std::string, double>;
using Causes = std::map<std::string, std::string>;  // by figure: why it cannot be trusted

// The machine and the build.
struct Context {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string flags;
  std::string cpu;
  int usable_cpus = 0;
  std::optional<double> cpu_quota;  // in CPUs
  std::string affinity;             // such as "0-3,8"
  double clock_overhead_ns = 0;
  double clock_resolution_ns = 0;
  std::string date;  // ISO 8601
  std::string host;
  std::string kernel;
  std::vector<std::string> command_line;
  bool operator==(const Context&) const = default;
};

struct Shard {
  int index = 1;  // K of --shard K/N, from 1
  int count = 1;
  std::string selection;             // a digest of the whole selection, the same in each of its shards
  std::uint64_t selected_cases = 0;  // in all the shards together
  bool operator==(const Shard&) const = default;
};

struct Repetition {
  std::uint64_t operations = 0;
  double seconds = 0;
  double throughput = 0;  // operations a second, over all workers
  std::vector<std::uint64_t> worker_operations;
  double cpu_seconds = 0;
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
  std::uint64_t peak_memory_bytes = 0;
  std::optional<double> round_trip_ns;  // between two cores
  Numbers counters;
  std::map<std::string, Numbers> latency_ns;  // this repetition's percentiles by kind; `add_repetition` fills it
  Causes disturbed;
  std::uint64_t retakes = 0;
  std::optional<double>
      dropped_seconds;  // disturbed time that the throughput leaves out; absent if it was not monitored
  std::optional<double> steal_seconds;
  bool operator==(const Repetition&) const = default;
};

struct Latency {
  Histogram histogram;  // over all workers and repetitions
  Causes unreliable;    // by percentile: "few_samples" or "clock_resolution". `summarise` fills it
  bool operator==(const Latency&) const = default;
};

// One operation of a failing history.
struct Event {
  int thread = 0;
  std::string operation;
  std::string result;
  std::uint64_t start = 0;  // only the order of these times has a meaning
  std::uint64_t end = 0;
  bool pending = false;  // it never returned, so it has no end
  bool culprit = false;
  bool operator==(const Event&) const = default;
};

// One step of an interleaving.
struct Step {
  int thread = 0;
  std::string what;
  std::string file;
  int line = 0;
  bool key = false;  // one of the few that explain the failure
  bool operator==(const Step&) const = default;
};

// One call in a stack. Without debug information it has no file and no line.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;     // the program or shared library
  bool plumbing = false;  // in the standard library, a test framework or the harness
  bool operator==(const Frame&) const = default;
};

struct Stack {
  std::string title;          // "thread 1 writes 4 bytes"
  std::vector<Frame> frames;  // the innermost first
  bool operator==(const Stack&) const = default;
};

struct Failure {
  std::string kind;
  std::string message;
  int signal = 0;
  std::vector<std::string> notes;  // sentences that help to read it
  std::vector<Stack> stacks;
  std::string output;  // what a program printed under the failing schedule
  std::string rerun;   // a shell command
  std::vector<Event> history;
  std::vector<Step> steps;
  std::string schedule_hash;
  std::map<std::string, std::string> replay;
  bool operator==(const Failure&) const = default;
};

struct Rate {
  double offered = 0;
  bool sustained = true;
  bool operator==(const Rate&) const = default;
};

struct Input {
  std::string name;
  std::string digest;
  bool operator==(const Input&) const = default;
};

// A relative change: 0.1 is 10% more. That of throughput is given as the change in an operation's time.
struct Change {
  double estimate = 0;
  std::optional<Interval> interval;
  bool operator==(const Change&) const = default;
};

// The verdict on one metric of a compared case.
struct MetricVerdict {
  std::string metric;
  double threshold = 0;  // negative if a fall is the regression
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> base;  // the metric's typical value on each side
  std::optional<double> head;
  std::optional<Change> change;
  std::optional<double> detectable;  // if inconclusive, the smallest change that would have been called a regression
  std::uint64_t samples = 0;         // pairs of processes in a gate, else repetitions of the side that has fewer
  std::string reason;                // if inconclusive, why
  bool operator==(const MetricVerdict&) const = default;
};

// Of a search that is split among shards.
struct Part {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  std::string split;  // of an exhaustive one: the parts fit together if each of these starts with the shortest
  bool operator==(const Part&) const = default;
};

// A place in the code that uses a hot line or a lock.
struct Place {
  std::string access;  // "read", "write", "update", "lock" or "shared-lock"
  std::uint64_t offset = 0;
  std::string field;
  std::string function;
  std::string file;
  int line = 0;
  bool operator==(const Place&) const = default;
};

// Cache lines that are used alike. The offsets and places are those of the busiest.
struct HotLine {
  std::string kind;  // "true-sharing" or "false-sharing", whichever moves it more
  double share = 0;  // of all transfers
  std::uint64_t transfers = 0;
  std::uint64_t false_sharing_transfers = 0;
  std::uint64_t spin_transfers = 0;
  std::uint64_t lines = 1;
  std::string object;
  std::vector<std::uint64_t> offsets;
  std::vector<Place> places;
  std::string remedy;
  bool operator==(const HotLine&) const = default;
};

// Locks that are used alike.
struct HotLock {
  std::string object;
  std::uint64_t locks = 1;
  std::uint64_t acquisitions = 0;
  std::uint64_t waits = 0;
  double work_share = 0;  // of all work, that done while it was held
  Place place;
  bool operator==(const HotLock&) const = default;
};

// What the busiest line or lock allows, however many cores there are.
struct Ceiling {
  double seconds = 0;  // the least for all that was counted
  std::optional<double> throughput;
  double transfer_ns = 0;
  std::string cause;
  bool operator==(const Ceiling&) const = default;
};

inline constexpr const char* transfers_counter = "line_transfers";
inline constexpr const char* transfers_per_op_counter = "line_transfers_per_op";

struct Case {
  std::string id;
  std::string primitive;
  std::string scenario;
  std::string implementation;
  std::string kind;
  std::string version;  // of a peer's library
  int threads = 0;
  Params params;
  std::uint64_t seed = 0;
  std::optional<Rate> rate;
  std::optional<Input> input;

  Status status = Status::passed;
  std::string reason;  // why it is skipped, inconclusive or in error
  std::optional<Failure> failure;
  std::vector<Failure> further_failures;  // under --keep-going
  std::optional<Estimate> throughput;
  std::optional<Estimate> ratio;  // of throughput to the baseline's, over paired repetitions
  std::string baseline;           // that implementation, unless it is `reference`
  std::map<std::string, Latency> latency_ns;
  Numbers counters;
  std::vector<Repetition> repetitions;
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked;
  std::vector<std::string> unreached;  // lines that synchronise and never ran, as "file:line"
  bool exhaustive = false;             // of a part, that only its own share was covered
  std::optional<Part> part;
  Causes unreliable;
  std::vector<HotLine> hot_lines;
  std::vector<HotLock> hot_locks;
  std::optional<Ceiling> ceiling;

  std::optional<Verdict> verdict;  // the worst of the findings
  std::optional<Change> time_change;
  std::vector<MetricVerdict> findings;

  std::optional<std::size_t> source;  // in a merged report, an index into `Report::sources`

  // 0 if it has none of that name.
  [[nodiscard]] double counter(const std::string& name) const {
    return counters.contains(name) ? counters.at(name) : 0;
  }
  // Whether it has the figures of `contention`.
  [[nodiscard]] bool is_simulated() const {
    return counters.contains(transfers_counter) && counters.contains("accesses");
  }
  bool operator==(const Case&) const = default;
};

// One of the reports that a merged report was made from.
struct Source {
  std::string file;
  std::optional<Shard> shard;
  Context context;
  std::optional<Context> base_context;
  bool operator==(const Source&) const = default;
};

struct Report {
  std::string command;
  bool complete = false;
  Context context;
  std::optional<Context> base_context;  // of the old side of a comparison; `context` is then the new side's
  std::optional<Shard> shard;
  std::vector<Source> sources;
  std::vector<std::string> warnings;  // about the whole report
  std::vector<Case> cases;
  bool operator==(const Report&) const = default;
};

// Appends a repetition and merges its latencies, by kind, into the case's.
void add_repetition(Case& measured, Repetition repetition, const std::map<std::string, Histogram>& latency_ns = {});

// Derives the case's throughput and counters from its repetitions, and marks its unreliable figures.
void summarise(Case& measured, double clock_resolution_ns);

// Whether the median repetition came near the offered rate. There must be at least one.
[[nodiscard]] bool is_sustained(const Rate& rate, std::vector<double> achieved_rates);

// Marks the case as failed, and drops every figure of its speed.
void fail(Case& failed, Failure failure);

// The throughput of each repetition, in order: what `paired_ratio` takes.
[[nodiscard]] std::vector<double> throughputs(const Case& measured);

[[nodiscard]] Exit exit_code(const Case& finished);
// The most severe of its cases' codes, in the order 5, 1, 3, 4. An incomplete report is inconclusive at best, and so is
// an empty one, unless it is a shard.
[[nodiscard]] Exit exit_code(const Report& report, bool allow_inconclusive = false);

// Orders exit codes: a more severe one has a larger number.
[[nodiscard]] int severity(Exit code);

// Why the report must not pass, even where inconclusive results are allowed: it checked nothing, or not what was asked.
// Empty if it may pass. A shard need only be complete, since the merged report is checked in full.
[[nodiscard]] std::string why_unchecked(const Report& report);

}  // namespace stressprim::results
