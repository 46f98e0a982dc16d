#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>

#include <fmt/format.h>

#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/results/report/unique_ids.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

using LibraryVersion = std::array<unsigned, 3>;

// From this version on `real_time` is one thread's time for an iteration; before, it was divided by the threads.
constexpr LibraryVersion time_per_thread_since{1, 9, 0};
// Until this one, rates were then computed from that time, and so were too low by the number of threads.
constexpr LibraryVersion rates_fixed_in{1, 9, 5};

// The numbers in a row that are not counters.
constexpr std::array<std::string_view, 8> row_keys{"family_index", "per_family_instance_index",
                                                   "repetitions",  "repetition_index",
                                                   "threads",      "iterations",
                                                   "real_time",    "cpu_time"};

std::string text_of(Field object, std::string_view key) {
  const std::optional<Field> value = object.find(key);
  return value && value->is_text() ? value->text() : "";
}

int small_count(Field object, std::string_view key, int otherwise) {
  constexpr std::uint64_t limit = 1 << 30;
  const std::optional<Field> value = object.find(key);
  return value ? static_cast<int>(std::min(value->count(), limit)) : otherwise;
}

double units_per_second(Field row) {
  const std::optional<Field> unit = row.find("time_unit");
  if (!unit || unit->text() == "ns") return 1e9;
  if (unit->text() == "us") return 1e6;
  if (unit->text() == "ms") return 1e3;
  if (unit->text() != "s") unit->fail(fmt::format("expected ns, us, ms or s, found \"{}\"", printable(unit->text())));
  return 1;
}

// 0 for a time that is NaN or infinite.
double seconds_of(Field row, std::string_view key) {
  const std::optional<Field> time = row.find(key);
  if (time && time->number() < 0) time->fail("a time cannot be negative");
  return time ? time->number() / units_per_second(row) : 0;
}

Context import_context(Field json) {
  Context context{.version = text_of(json, "library_version"),
                  .compiler = text_of(json, "compiler"),
                  .flags = text_of(json, "library_build_type") + text_of(json, "build_type"),
                  .usable_cpus = small_count(json, "num_cpus", 0),
                  .date = text_of(json, "date"),
                  .host = text_of(json, "host_name")};
  // The file does not name the CPU, and its frequency varies from run to run; its caches tell models apart.
  if (const std::optional<Field> caches = json.find("caches"); caches && caches->is_array()) {
    for (const Field cache : caches->items()) {
      context.cpu += (context.cpu.empty() ? "caches of " : ", ") + format_bytes(cache.at("size").number());
    }
  }
  return context;
}

// Nothing for what names no release, such as "", "v0.0.0" or a commit's hash.
std::optional<LibraryVersion> parse_library_version(const std::string& text) {
  constexpr unsigned highest_major = 99;  // more is a date
  LibraryVersion version{};
  const int found =
      std::sscanf(text.c_str() + (text.starts_with('v') ? 1 : 0), "%4u.%4u.%4u", &version[0], &version[1], &version[2]);
  if (found < 3 || version[0] == 0 || version[0] > highest_major) return std::nullopt;
  return version;
}

struct RowName {
  std::string id;
  std::string aggregate;  // empty for a repetition
};

RowName name_row(Field row) {
  const std::string& name = row.at("name").text();
  const std::string type = text_of(row, "run_type");
  if (type == "iteration") return {name, ""};
  const std::string aggregate = text_of(row, "aggregate_name");
  if (!aggregate.empty()) {
    return {name.ends_with("_" + aggregate) ? name.substr(0, name.size() - aggregate.size() - 1) : name, aggregate};
  }
  for (const std::string_view suffix : {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"}) {
    if (name.ends_with(suffix)) return {name.substr(0, name.size() - suffix.size()), std::string(suffix.substr(1))};
  }
  return {name, type == "aggregate" ? "mean" : ""};
}

// The rows of one benchmark.
struct Benchmark {
  Case result;
  std::map<std::string, Repetition> aggregates;
  std::optional<std::string> error;
  std::optional<std::string> skip;
  std::size_t untimed_rows = 0;
};

class GbenchImporter {
 public:
  explicit GbenchImporter(Field json) {
    if (const std::optional<Field> context = json.find("context")) {
      report_.context = import_context(*context);
      const auto version = parse_library_version(report_.context.version);
      version_ = version.value_or(LibraryVersion{});
      // A file without the key is from before 1.8.4, so its version is known well enough.
      version_unknown_ = !version && context->has("library_version");
    }
    for (const Field row : json.at("benchmarks").items()) add_row(row);
  }

  Report finish() && {
    for (Benchmark& benchmark : benchmarks_) report_.cases.push_back(finish_case(std::move(benchmark)));
    if (complexity_rows_ != 0) {
      report_.warnings.push_back(fmt::format("{} BigO and RMS rows are left out: they hold no time", complexity_rows_));
    }
    return std::move(report_);
  }

 private:
  using Key = std::tuple<std::string, int, int>;

  void add_row(Field row) {
    const auto [id, aggregate] = name_row(row);
    if (aggregate == "BigO" || aggregate == "RMS" || row.find("big_o") || row.find("rms")) {
      ++complexity_rows_;
      return;
    }
    // A name may be registered twice, for different code.
    const Key key{id, small_count(row, "family_index", 0), small_count(row, "per_family_instance_index", 0)};
    const auto [place, is_new] = places_.emplace(key, benchmarks_.size());
    if (is_new)
      benchmarks_.push_back({.result = {.id = ids_.take(id), .threads = std::max(1, small_count(row, "threads", 1))}});
    Benchmark& benchmark = benchmarks_[place->second];
    if (row.get("error_occurred", false)) {
      benchmark.error = text_of(row, "error_message");
    } else if (row.get("skipped", false)) {
      benchmark.skip = text_of(row, "skip_message");
    } else if (text_of(row, "aggregate_unit") != "percentage") {
      add_time(benchmark, row, aggregate);
    }
  }

  void add_time(Benchmark& benchmark, Field row, const std::string& aggregate) const {
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean") return;
    if (!row.has("real_time")) row.fail("\"real_time\" is missing");
    const Repetition repetition = read_row(row, benchmark.result.threads);
    if (!std::isfinite(repetition.throughput)) {
      ++benchmark.untimed_rows;
    } else if (aggregate.empty()) {
      benchmark.result.repetitions.push_back(repetition);
    } else {
      benchmark.aggregates.emplace(aggregate, repetition);
    }
  }

  [[nodiscard]] Repetition read_row(Field row, int threads) const {
    const bool per_thread = version_ >= time_per_thread_since;
    const double seconds_each = seconds_of(row, "real_time") / (per_thread ? threads : 1);
    const auto operations = row.get<std::uint64_t>("iterations", 0);
    Repetition repetition{.operations = operations,
                          .seconds = seconds_each * static_cast<double>(operations),
                          .throughput = seconds_each > 0 ? 1 / seconds_each : HUGE_VAL,
                          .cpu_seconds = seconds_of(row, "cpu_time") * static_cast<double>(operations)};
    if (const std::string label = text_of(row, "label"); label.starts_with(unreliable_mark)) {
      set_cause(repetition.disturbed, throughput_figure, label.substr(unreliable_mark.size()));
    }
    for (const auto& [key, value] : row.members()) {
      if (!value.is_number() || std::find(row_keys.begin(), row_keys.end(), key) != row_keys.end()) continue;
      const bool too_low =
          per_thread && version_ < rates_fixed_in && (key == "items_per_second" || key == "bytes_per_second");
      repetition.counters.emplace(key, value.number() * (too_low ? threads : 1));
    }
    return repetition;
  }

  [[nodiscard]] Case finish_case(Benchmark benchmark) const {
    Case& result = benchmark.result;
    if (benchmark.error) {
      return {.id = result.id, .threads = result.threads, .status = Status::error, .reason = *benchmark.error};
    }
    summarise(result, 0);
    for (const char* centre : {"median", "mean"}) {
      const auto found = benchmark.aggregates.find(centre);
      if (result.throughput || found == benchmark.aggregates.end()) continue;
      result.throughput = Estimate{.median = found->second.throughput};
      result.counters = found->second.counters;
    }
    if (!result.throughput) {
      result.status = benchmark.skip ? Status::skipped : Status::inconclusive;
      result.reason = benchmark.skip.value_or("no row has a time above 0");
      return std::move(result);
    }
    if (benchmark.skip) result.warnings.push_back("skipped repetitions are left out: " + *benchmark.skip);
    if (benchmark.untimed_rows != 0) result.warnings.emplace_back("rows whose time is 0 or not a number are left out");
    if (result.threads > 1 && version_unknown_) {
      result.warnings.emplace_back(
          "the library's version is unknown, so times are read as before 1.9.0: over all threads. From 1.9.0 on that "
          "makes them too long by the number of threads; set \"library_version\" in the file");
    }
    return std::move(result);
  }

  Report report_{.command = "gbench", .complete = true};
  LibraryVersion version_{};
  bool version_unknown_ = false;
  std::vector<Benchmark> benchmarks_;
  std::map<Key, std::size_t> places_;
  UniqueIds ids_;
  std::size_t complexity_rows_ = 0;
};

}  // namespace

std::string null_for_non_finite(std::string text) {
  constexpr std::array<std::string_view, 8> tokens{"-Infinity", "Infinity", "-NaN", "NaN",
                                                   "-nan",      "nan",      "-inf", "inf"};
  std::string replaced;
  std::size_t copied = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    i += std::strcspn(&text[i], R"("\-INni)");
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (c == '\\') ++i;
    if (quoted || i >= text.size()) continue;
    for (const std::string_view token : tokens) {
      if (text.compare(i, token.size(), token) != 0) continue;
      replaced.append(text, copied, i - copied).append("null");
      copied = i + token.size();
      i = copied - 1;
      break;
    }
  }
  return copied == 0 ? std::move(text) : std::move(replaced.append(text, copied));
}

Report import_gbench(Field json) { return GbenchImporter(json).finish(); }

}  // namespace stressprim::results
