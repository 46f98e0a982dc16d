// Bencher Metric Format. `latency` is the time of an operation over all threads, as Bencher's own adapters mean it.
#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/json/writer.hpp>
#include <stressprim/results/report/disturbance.hpp>

namespace stressprim::results {
namespace {

void write_bencher_measure(JsonWriter& out, const Estimate& estimate) {
  out.begin_object();
  out.key("value").number(estimate.median);
  if (estimate.interval) {
    out.key("lower_value").number(estimate.interval->low);
    out.key("upper_value").number(estimate.interval->high);
  }
  out.end();
}

}  // namespace

std::string export_bencher(const Report& report) {
  JsonWriter out(2);
  out.begin_object();
  for (const Case& one : report.cases) {
    if (!has(one, Needs::throughput)) continue;
    out.key(one.id).begin_object();
    write_bencher_measure(out.key("throughput"), *one.throughput);
    write_bencher_measure(out.key("latency"), nanoseconds_each(*one.throughput));
    // The format has no place for text but the name of a measure.
    if (const std::string note = unreliable_note(one.unreliable, throughput_figure); !note.empty()) {
      write_bencher_measure(out.key(note), {1});
    }
    out.end();
  }
  out.end();
  return std::move(out).finish();
}

}  // namespace stressprim::results
