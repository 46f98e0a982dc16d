#include <cmath>

#include <stressprim/results/json/writer.hpp>
#include <stressprim/results/report/json.hpp>
#include <stressprim/results/report/keys.hpp>

namespace stressprim::results {
namespace {

class PartWriter {
 public:
  explicit PartWriter(JsonWriter& out) : out_(out) {}

  void required(std::string_view key, const auto& value) {
    out_.key(key);
    write(value);
  }

  void always(std::string_view key, const auto& value) {
    if (is_finite(value)) required(key, value);
  }

  template <class T>
  void optional(std::string_view key, const T& value) {
    if (value != T{}) always(key, value);
  }

  template <class T>
  void optional(std::string_view key, const std::optional<T>& value) {
    if (value) always(key, *value);
  }

  void bounds(const std::optional<Interval>& interval) {
    if (!interval || !is_finite(interval->low) || !is_finite(interval->high)) return;
    required("low", interval->low);
    required("high", interval->high);
  }

  void write(const std::string& value) { out_.text(value); }
  void write(double value) { out_.number(value); }
  void write(int value) { out_.integer(value); }
  void write(std::int64_t value) { out_.integer(value); }
  void write(std::uint64_t value) { out_.count(value); }
  void write(bool value) { out_.boolean(value); }
  void write(Status status) { out_.text(name(status)); }
  void write(Verdict verdict) { out_.text(name(verdict)); }
  void write(const Params& params) { write_members(params); }
  void write(const Histogram& histogram) { write_latency(histogram, {}); }
  void write(const Latency& latency) { write_latency(latency.histogram, latency.unreliable); }

  void write(const Value& value) {
    if (const double* real = std::get_if<double>(&value)) return out_.real(*real);
    std::visit([this](const auto& held) { write(held); }, value);
  }

  template <class T>
  void write(const std::map<std::string, T>& members) {
    write_members(members);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    out_.begin_array();
    for (const T& item : items) write(item);
    out_.end();
  }

  template <class Part>
  void write(const Part& part) {
    out_.begin_object();
    if constexpr (std::same_as<Part, Report>) required("schema_version", schema_version);
    list_keys(*this, part);
    out_.end();
  }

 private:
  static bool is_finite(double value) { return std::isfinite(value); }
  static bool is_finite(const Estimate& value) { return std::isfinite(value.median); }
  static bool is_finite(const Change& value) { return std::isfinite(value.estimate); }
  static bool is_finite(const auto&) { return true; }

  void write_members(const auto& members) {
    out_.begin_object();
    for (const auto& [key, value] : members) always(key, value);
    out_.end();
  }

  void write_latency(const Histogram& histogram, const std::map<std::string, std::string>& unreliable) {
    out_.begin_object();
    required("count", histogram.count());
    if (histogram.count() != 0) {
      required("min", histogram.min());
      for (const auto& [percentile, fraction] : percentiles) required(percentile, histogram.quantile(fraction));
      required("max", histogram.max());
    }
    optional("unreliable", unreliable);
    out_.key("histogram").begin_array();
    for (const Histogram::Bucket& bucket : histogram.buckets()) {
      out_.begin_array();
      write(bucket.value);
      write(bucket.count);
      out_.end();
    }
    out_.end();
    out_.end();
  }

  JsonWriter& out_;
};

std::string write_part(const auto& part, std::size_t indented_depth = 0) {
  JsonWriter out(indented_depth);
  PartWriter(out).write(part);
  return std::move(out).finish();
}

}  // namespace

std::string to_json(const Report& report) {
  constexpr std::size_t line_per_repetition = 4;
  return write_part(report, line_per_repetition);
}

std::string to_json(const Context& context) { return write_part(context); }
std::string to_json(const Case& one) { return write_part(one); }
std::string to_json(const Failure& failure) { return write_part(failure); }
std::string to_json(const Repetition& repetition) { return write_part(repetition); }
std::string to_json(const Histogram& histogram) { return write_part(histogram); }

}  // namespace stressprim::results
