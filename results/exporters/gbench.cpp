// Google Benchmark's JSON: a row for each repetition. It names no library version, so that readers take `real_time` in
// the sense that it had before 1.9.0: the time of an operation over all threads.
#include <algorithm>

#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/json/writer.hpp>
#include <stressprim/results/report/disturbance.hpp>

namespace stressprim::results {
namespace {

// A counter of such a name would overwrite what the row says of itself.
constexpr std::array<std::string_view, 13> reserved_gbench_keys{
    "name",      "run_name", "run_type",  "repetitions",    "repetition_index", "threads", "iterations",
    "real_time", "cpu_time", "time_unit", "error_occurred", "skipped",          "label"};

void write_gbench_context(JsonWriter& out, const Context& context) {
  out.begin_object();
  out.key("date").text(context.date);
  out.key("host_name").text(context.host);
  out.key("executable").text("stressprim");
  out.key("num_cpus").integer(context.usable_cpus);
  out.key("compiler").text(context.compiler);
  out.key("caches").begin_array();
  out.end();
  out.end();
}

void write_gbench_figures(JsonWriter& out, const Case& one, const Repetition& repetition) {
  const double time = nanoseconds_per_second / repetition.throughput;
  const bool has_cpu_time = repetition.cpu_seconds > 0 && repetition.operations != 0;
  out.key("threads").integer(one.threads);
  out.key("iterations").count(std::max<std::uint64_t>(repetition.operations, 1));
  out.key("real_time").number(time);
  out.key("cpu_time")
      .number(has_cpu_time
                  ? repetition.cpu_seconds * nanoseconds_per_second / static_cast<double>(repetition.operations)
                  : time);
  out.key("time_unit").text("ns");
  if (const std::string note = unreliable_note(one.unreliable, throughput_figure); !note.empty()) {
    out.key("label").text(note);
  }
  for (const auto& [counter, value] : repetition.counters) {
    if (std::count(reserved_gbench_keys.begin(), reserved_gbench_keys.end(), counter) == 0)
      out.key(counter).number(value);
  }
}

void write_gbench_rows(JsonWriter& out, const Case& one) {
  for (std::size_t index = 0; index < one.repetitions.size(); ++index) {
    if (one.repetitions[index].throughput <= 0) continue;
    out.begin_object();
    out.key("name").text(one.id);
    out.key("run_name").text(one.id);
    out.key("run_type").text("iteration");
    out.key("repetitions").count(one.repetitions.size());
    out.key("repetition_index").count(index);
    write_gbench_figures(out, one, one.repetitions[index]);
    out.end();
  }
  if (!one.repetitions.empty()) return;
  out.begin_object();
  out.key("name").text(one.id + "_median");
  out.key("run_name").text(one.id);
  out.key("run_type").text("aggregate");
  out.key("aggregate_name").text("median");
  out.key("aggregate_unit").text("time");
  write_gbench_figures(out, one, {.throughput = one.throughput->median, .counters = one.counters});
  out.end();
}

}  // namespace

std::string export_gbench(const Report& report) {
  JsonWriter out(3);
  out.begin_object();
  write_gbench_context(out.key("context"), report.context);
  out.key("benchmarks").begin_array();
  for (const Case& one : report.cases) {
    if (has(one, Needs::throughput)) write_gbench_rows(out, one);
  }
  out.end();
  out.end();
  return std::move(out).finish();
}

}  // namespace stressprim::results
