// For github-action-benchmark's `customSmallerIsBetter`. A file has one direction and the action does not convert
// units, so every row is a time, and always in nanoseconds.
#include <algorithm>

#include <fmt/format.h>

#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/json/writer.hpp>
#include <stressprim/results/report/disturbance.hpp>

namespace stressprim::results {

std::string export_github_benchmark(const Report& report) {
  JsonWriter out(1);
  out.begin_array();
  for (const Case& one : report.cases) {
    if (!has(one, Needs::throughput)) continue;
    const Estimate time = nanoseconds_each(*one.throughput);
    out.begin_object();
    out.key("name").text(one.id);
    out.key("unit").text("ns/op");
    out.key("value").number(time.median);
    if (time.interval) {
      const double reach = std::max(time.median - time.interval->low, time.interval->high - time.median);
      out.key("range").text(fmt::format("± {:.3g}", reach));
    }
    if (const std::string note = unreliable_note(one.unreliable, throughput_figure); !note.empty()) {
      out.key("extra").text(note);
    }
    out.end();
  }
  out.end();
  return std::move(out).finish();
}

}  // namespace stressprim::results
