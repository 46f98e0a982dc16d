#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <stressprim/results/files.hpp>
#include <stressprim/results/report/gbench_import.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/results/report/keys.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

class PartReader {
 public:
  explicit PartReader(Field object) : object_(object) {}

  void required(std::string_view key, auto& value) { read(object_.at(key), value); }
  void always(std::string_view key, auto& value) { optional(key, value); }

  void optional(std::string_view key, auto& value) {
    if (const std::optional<Field> json = object_.find(key)) read(*json, value);
  }

  void bounds(std::optional<Interval>& interval) {
    if (object_.find("low")) interval = Interval{object_.at("low").number(), object_.at("high").number()};
  }

  static void read(Field json, std::string& value) { value = json.text(); }
  static void read(Field json, double& value) { value = json.number(); }
  static void read(Field json, std::uint64_t& value) { value = json.count(); }
  static void read(Field json, bool& value) { value = json.boolean(); }
  static void read(Field json, Status& status) { status = static_cast<Status>(index_in(status_names, json)); }
  static void read(Field json, Verdict& verdict) { verdict = static_cast<Verdict>(index_in(verdict_names, json)); }

  static void read(Field json, int& value) {
    if (!std::in_range<int>(json.integer())) json.fail("the number is too large");
    value = static_cast<int>(json.integer());
  }

  static void read(Field json, Params& params) {
    for (const auto& [key, value] : json.members()) {
      params.emplace_back(key, value.is_integer()  ? Value(value.integer())
                               : value.is_number() ? Value(value.number())
                                                   : Value(value.text()));
    }
  }

  static void read(Field json, Latency& latency) {
    latency.histogram = read_histogram(json);
    PartReader(json).optional("unreliable", latency.unreliable);
  }

  template <class T>
  static void read(Field json, std::optional<T>& value) {
    read(json, value.emplace());
  }

  template <class T>
  static void read(Field json, std::vector<T>& items) {
    for (const Field item : json.items()) read(item, items.emplace_back());
  }

  template <class T>
  static void read(Field json, std::map<std::string, T>& members) {
    for (const auto& [key, value] : json.members()) {
      if (!value.is_null()) read(value, members[std::string(key)]);
    }
  }

  template <class Part>
  static void read(Field json, Part& part) {
    PartReader keys(json);
    list_keys(keys, part);
    check(json, part);
  }

 private:
  static std::size_t index_in(std::span<const std::string_view> names, Field json) {
    const auto found = std::find(names.begin(), names.end(), json.text());
    if (found == names.end()) json.fail(fmt::format("unknown value \"{}\"", printable(json.text())));
    return static_cast<std::size_t>(found - names.begin());
  }

  static void check(Field, const auto&) {}

  static void check(Field json, const Shard& shard) {
    if (shard.index < 1 || shard.index > shard.count) json.fail("\"index\" must be from 1 to \"count\"");
  }

  static void check(Field json, const Repetition& repetition) {
    if (repetition.throughput < 0) json.at("throughput").fail("a throughput cannot be negative");
  }

  static void check(Field json, const Report& report) {
    std::set<std::string_view> ids;
    for (const Field one : json.at("cases").items()) {
      if (!ids.insert(report.cases[ids.size()].id).second) one.at("id").fail("an earlier case has the same id");
    }
  }

  Field object_;
};

template <class Part>
Part read_part(Field json) {
  Part part;
  PartReader::read(json, part);
  return part;
}

}  // namespace

Report read_report(Field json) {
  const Field version = json.at("schema_version");
  if (version.integer() < 1) version.fail("there is no such format");
  if (version.integer() > schema_version) {
    version.fail(fmt::format("format {} is newer than this stressprim, which reads format {}; upgrade it",
                             version.integer(), schema_version));
  }
  return read_part<Report>(json);
}

Context read_context(Field json) { return read_part<Context>(json); }
Case read_case(Field json) { return read_part<Case>(json); }
Failure read_failure(Field json) { return read_part<Failure>(json); }
Repetition read_repetition(Field json) { return read_part<Repetition>(json); }

Histogram read_histogram(Field json) {
  const std::optional<Field> list = json.find("histogram");
  if (!list) return {};
  std::vector<Histogram::Bucket> buckets;
  std::uint64_t total = 0;
  for (const auto& [value, count] : list->count_pairs()) {
    if (!std::in_range<std::int64_t>(value) || __builtin_add_overflow(total, count, &total)) {
      list->fail("a value or the sum of the counts is too large");
    }
    buckets.push_back({static_cast<std::int64_t>(value), count});
  }
  if (buckets.empty()) return {};
  return {buckets, json.at("min").integer(), json.at("max").integer()};
}

Report parse_report(const std::string& name, std::string text) {
  const JsonDocument document(name, null_for_non_finite(std::move(text)));
  const Field root = document.root();
  if (root.is_object() && root.find("schema_version")) return read_report(root);
  if (root.is_object() && root.find("benchmarks")) return import_gbench(root);
  root.fail(R"(not a report: it has neither stressprim's "schema_version" nor Google Benchmark's "benchmarks")");
}

Report load_report(const std::string& path) { return parse_report(path, read_file(path, max_json_bytes)); }

}  // namespace stressprim::results
