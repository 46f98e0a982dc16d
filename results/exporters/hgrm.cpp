// HdrHistogram's percentile distribution, in nanoseconds. The format holds one histogram; where there are more, each
// follows a comment that names it.
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

std::string hgrm_distribution(const Histogram& histogram) {
  std::string text =
      fmt::format("{:>12} {:>14} {:>10} {:>14}\n\n", "Value", "Percentile", "TotalCount", "1/(1-Percentile)");
  const auto total = static_cast<double>(histogram.count());
  const double mean = histogram.mean();
  double squares = 0;
  std::uint64_t seen = 0;
  text += fmt::format("{:12.3f} {:2.12f} {:10d} {:14.2f}\n", static_cast<double>(histogram.min()), 0.0, 1, 1.0);
  for (const Histogram::Bucket& bucket : histogram.buckets()) {
    const auto value = static_cast<double>(bucket.value);
    squares += (value - mean) * (value - mean) * static_cast<double>(bucket.count);
    seen += bucket.count;
    if (seen == histogram.count()) break;
    const double fraction = static_cast<double>(seen) / total;
    text += fmt::format("{:12.3f} {:2.12f} {:10d} {:14.2f}\n", value, fraction, seen, 1 / (1 - fraction));
  }
  const auto max = static_cast<double>(histogram.max());
  const auto pages = 1 + std::bit_width(static_cast<std::uint64_t>(histogram.max()) >> (Histogram::page_bits + 1));
  text += fmt::format("{:12.3f} {:2.12f} {:10d}\n", max, 1.0, seen);
  text += fmt::format("#[Mean    = {:12.3f}, StdDeviation   = {:12.3f}]\n", mean, std::sqrt(squares / total));
  text += fmt::format("#[Max     = {:12.3f}, Total count    = {:12d}]\n", max, seen);
  return text + fmt::format("#[Buckets = {:12d}, SubBuckets     = {:12d}]\n", pages, 2 * Histogram::page_size);
}

}  // namespace

std::string export_hgrm(const Report& report) {
  struct Entry {
    std::string title;
    std::string note;
    const Histogram* histogram;
  };
  std::vector<Entry> histograms;
  for (const Case& one : report.cases) {
    for (const auto& [kind, latency] : one.latency_ns) {
      if (latency.histogram.count() == 0) continue;
      histograms.push_back({one.id + " " + kind, unreliable_note(one.unreliable, latency_figure), &latency.histogram});
    }
  }
  std::string text;
  for (const auto& [title, note, histogram] : histograms) {
    if (histograms.size() > 1) text += "# " + printable(title) + "\n";
    text += hgrm_distribution(*histogram);
    if (!note.empty()) text += "#[" + printable(note) + "]\n";
  }
  return text;
}

}  // namespace stressprim::results
