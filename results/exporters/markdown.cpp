// GitHub-flavoured Markdown, worst case first, so that what a size limit cuts off is what matters least.
#include <algorithm>

#include <fmt/format.h>

#include <stressprim/results/comparison/describe.hpp>
#include <stressprim/results/exporters/export.hpp>
#include <stressprim/results/report/disturbance.hpp>
#include <stressprim/results/report/failures.hpp>
#include <stressprim/results/report/hot_lines.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

// GitHub drops a job summary of over 1 MiB. These shares, and the few lines around them, stay below that.
constexpr std::size_t max_warning_bytes = 32 << 10;
constexpr std::size_t max_table_bytes = 768 << 10;
constexpr std::size_t max_failure_bytes = 128 << 10;
constexpr std::size_t max_cell_bytes = 500;
constexpr std::size_t max_block_bytes = 8 << 10;

std::string shortened(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const auto continues_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; };
  while (max_bytes != 0 && continues_character(text[max_bytes])) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "…";
}

// Character references, unlike backslashes, mean the same in a table's cell in every renderer.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(shortened(text, max_cell_bytes))) {
    const bool is_markup = std::string_view("\\`*_[]<>&|~$@#").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string markdown_code(std::string_view text) {
  if (text.empty() || text.find_first_of("`|<") != std::string_view::npos)
    return "<code>" + markdown_text(text) + "</code>";
  return "`" + printable(shortened(text, max_cell_bytes)) + "`";
}

std::string markdown_row(const std::vector<std::string>& cells) { return fmt::format("| {} |\n", join(cells, " | ")); }

std::string result_cell(const Case& one) {
  return fmt::format("{0}{1}{0}", exit_code(one) == Exit::passed ? "" : "**", outcome(one));
}

std::string notes_cell(const Case& one, std::string_view why) {
  std::vector<std::string> notes;
  if (!why.empty()) notes.emplace_back(why.substr(0, why.find('\n')));
  if (!one.hot_lines.empty() && one.verdict.value_or(Verdict::regressed) == Verdict::regressed) {
    const HotLine& hottest = one.hot_lines.front();
    notes.push_back(describe(hottest));
    if (!hottest.remedy.empty()) notes.push_back(hottest.remedy);
  }
  for (std::string& cause : describe_unreliable(one)) notes.push_back(std::move(cause));
  notes.insert(notes.end(), one.warnings.begin(), one.warnings.end());
  if (!one.unchecked.empty()) notes.push_back(fmt::format("not checked: {}", join(one.unchecked, ", ")));
  return markdown_text(join(notes, "; "));
}

std::string comparison_rows(const Case& one) {
  if (one.findings.empty()) {
    return markdown_row({markdown_code(one.id), result_cell(one), "", "", "", "", notes_cell(one, explanation(one))});
  }
  std::string rows;
  for (const MetricVerdict& finding : one.findings) {
    rows += markdown_row({markdown_code(one.id),
                          finding.verdict == one.verdict ? result_cell(one) : std::string(name(finding.verdict)),
                          markdown_text(describe_metric(finding)), describe_value(finding, finding.base),
                          describe_value(finding, finding.head), finding.change ? describe(*finding.change) : "",
                          rows.empty() ? notes_cell(one, finding.reason) : markdown_text(finding.reason)});
  }
  return rows;
}

std::string marked(const Case& one, std::string_view figure, const std::string& cell) {
  return cell.empty() || cause_of(one.unreliable, figure).empty() ? cell : cell + " **unreliable**";
}

std::string ratio_cell(const Case& one) {
  return format_ratio(one.ratio->median) + (one.baseline.empty() ? "" : " " + markdown_text(one.baseline));
}

std::string speed_row(const Case& one) {
  std::vector<std::string> tails;
  for (const auto& [kind, latency] : one.latency_ns) {
    if (latency.histogram.count() == 0) continue;
    tails.push_back(fmt::format("{} {}{}", kind, latency.unreliable.contains("p99") ? "≈" : "",
                                format_time(static_cast<double>(latency.histogram.quantile(0.99)))));
  }
  return markdown_row({markdown_code(one.id), result_cell(one),
                       marked(one, throughput_figure, one.throughput ? describe(*one.throughput) : ""),
                       marked(one, ratio_figure, one.ratio ? ratio_cell(one) : ""),
                       marked(one, latency_figure, markdown_text(join(tails, ", "))),
                       notes_cell(one, explanation(one))});
}

std::string check_row(const Case& one) {
  std::vector<std::string> counts;
  for (const auto& [counter, value] : one.counters) counts.push_back(counter + " " + format_count(value));
  return markdown_row(
      {markdown_code(one.id), result_cell(one), markdown_text(join(counts, ", ")), notes_cell(one, explanation(one))});
}

// An indented block, which no text inside it can end.
std::string failure_block(const Case& one, const Failure& failure) {
  std::string block =
      "\n#### " + markdown_code(one.id) + (&failure == &*one.failure ? "" : ", a further failure") + "\n\n";
  const std::string text = shortened(describe(failure, describe(failure).size() > max_block_bytes), max_block_bytes);
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find('\n', start);
    block += "    " + printable(text.substr(start, end - start)) + "\n";
  }
  return block;
}

std::string within_limit(const auto& items, std::size_t max_bytes, std::string_view what, const auto& write) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string piece = write(items[i]);
    if (text.size() + piece.size() > max_bytes) {
      return text + fmt::format("\n{} more {} are left out; the report has them.\n", items.size() - i, what);
    }
    text += piece;
  }
  return text;
}

struct MarkdownLayout {
  std::string_view header;
  std::string (*rows)(const Case&);
};

MarkdownLayout layout_of(const Report& report) {
  if (report.command == "compare" || report.command == "gate") {
    return {"| Case | Verdict | Metric | Old | New | Change (95% interval) | Notes |\n|---|---|---|--:|--:|--:|---|\n",
            comparison_rows};
  }
  if (std::any_of(report.cases.begin(), report.cases.end(),
                  [](const Case& one) { return one.throughput.has_value(); })) {
    return {"| Case | Status | Throughput (95% interval) | To reference | p99 | Notes |\n|---|---|--:|--:|---|---|\n",
            speed_row};
  }
  return {"| Case | Status | Counts | Notes |\n|---|---|---|---|\n", check_row};
}

std::string machine_line(const Context& context) {
  std::vector<std::string> facts{context.cpu,
                                 context.usable_cpus > 0 ? fmt::format("{} CPUs", context.usable_cpus) : "",
                                 context.compiler, context.commit, context.date};
  std::erase(facts, "");
  return facts.empty() ? "" : "\nMeasured on: " + markdown_text(join(facts, "; ")) + "\n";
}

}  // namespace

std::string export_markdown(const Report& report) {
  std::vector<const Case*> cases = worst_first(report);
  const MarkdownLayout layout = layout_of(report);
  std::string page = fmt::format("### stressprim {}: {}\n\n", markdown_text(report.command), tally(report));
  page += within_limit(report.warnings, max_warning_bytes, "warnings",
                       [](const std::string& warning) { return "> Warning: " + markdown_text(warning) + "\n\n"; });
  page += layout.header;
  page += within_limit(cases, max_table_bytes, "cases", [&](const Case* one) { return layout.rows(*one); });
  std::vector<std::pair<const Case*, const Failure*>> failures;
  for (const Case* one : cases) {
    if (!one->failure) continue;
    for (const Failure* failure : failures_of(*one)) failures.emplace_back(one, failure);
  }
  page += within_limit(failures, max_failure_bytes, "failures",
                       [](const auto& entry) { return failure_block(*entry.first, *entry.second); });
  return page + machine_line(report.context);
}

}  // namespace stressprim::results
