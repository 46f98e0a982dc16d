#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include <stressprim/scenarios/cache/csv_reader.hpp>

namespace stressprim::cache {
namespace {

using engine::BadInput;
using engine::trimmed;
using std::to_string;
using Texts = std::vector<std::string>;

constexpr std::string_view separators = "\t;,| ";  // as in `separator_names`; the later, the likelier inside a cell
constexpr std::size_t most_cells = 65'536;
constexpr std::size_t most_lines_in_a_row = 1000;

struct Row {
  std::size_t line = 0;
  Texts cells;

  [[nodiscard]] BadInput error(const std::string& text) const {
    return BadInput("line " + to_string(line) + ": " + text);
  }

  // Up to the last cell that holds anything.
  [[nodiscard]] std::size_t width() const {
    return std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() - cells.begin();
  }

  [[nodiscard]] std::string listed() const {
    std::string list;
    for (std::size_t index = 0; index < width() && list.size() < 200; ++index)
      list += ", " + cells[index].substr(0, 80);
    return list.substr(2);
  }
};

// Splits a line as RFC 4180 has it; a run of spaces is one separator. While a quote is open, `next_line` replaces the
// line. False if the quote is not closed at the end of a cell.
bool split_cells(std::string_view line, char separator, Texts& cells, auto next_line) {
  cells.clear();
  for (bool more = true; more && cells.size() <= most_cells;) {
    while (line.starts_with(' ') || (line.starts_with('\t') && separator != '\t')) line.remove_prefix(1);
    std::string& cell = cells.emplace_back();
    // Each turn starts at a quote: the opening one, or the second of a pair.
    while (line.starts_with('"')) {
      for (line.remove_prefix(1); line.find('"') == line.npos; cell += '\n') {
        if (cell.append(line).size() > engine::Lines::longest || !next_line(line)) return false;
      }
      const std::size_t quote = line.find('"');
      cell += line.substr(0, quote + (line.substr(quote + 1).starts_with('"') ? 1 : 0));
      line.remove_prefix(quote + 1);
    }
    const std::size_t end = separator == ' ' ? line.find_first_of(" \t") : line.find(separator);
    const std::string_view rest = line.substr(0, end);
    if (cell.find('\n') != cell.npos && !trimmed(rest).empty()) return false;
    cell = trimmed(cell.append(rest));
    line.remove_prefix(end == line.npos ? line.size() : end + 1);
    more = separator == ' ' ? !trimmed(line).empty() : end != line.npos;
  }
  return true;
}

std::size_t width_of(std::string_view line, char separator) {
  Texts cells;
  split_cells(line, separator, cells, [](std::string_view&) { return false; });
  return cells.size();
}

bool is_digits(const std::string& text) { return text.find_first_not_of("0123456789") == text.npos; }

// As numbers, dates, times and addresses do, and the names of columns do not.
bool starts_as_number(const std::string& cell) { return std::isdigit(cell[cell.starts_with('-') ? 1 : 0] & 0xFF) != 0; }

bool same_but_for_case(std::string_view one, std::string_view other) {
  return one.size() == other.size() && ::strncasecmp(one.data(), other.data(), one.size()) == 0;
}

// Whether `holds` is true of nearly all lines, or of all below a few titles.
bool is_usual(const Texts& sample, auto holds) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(sample, holds));
  const bool below_titles = std::is_partitioned(sample.rbegin(), sample.rend(), holds);
  return count * 2 > sample.size() && (count * 5 >= sample.size() * 4 || below_titles);
}

auto split_by(char separator) {
  return [separator](const std::string& line) { return width_of(line, separator) > 1; };
}

void refuse_json_lines(const Texts& sample) {
  if (!is_usual(sample, [](std::string_view line) { return trimmed(line).starts_with("{\""); })) return;
  throw BadInput("--set column= cannot split JSON Lines; use `jq -r .FIELD`, or --set format=text for whole lines");
}

char choose_separator(const Texts& sample, const std::string& column, char implied) {
  const bool first_column = column.empty() || column == "1";
  const auto ask = [](char one, char other) {
    const auto option = [](char c) { return std::string("--set separator=") + separator_names[separators.find(c)]; };
    return BadInput("its rows could be split in two ways; choose " + option(one) + " or " + option(other));
  };
  refuse_json_lines(sample);
  const std::string_view marks = separators.substr(0, separators.find(' '));
  const auto lines_split = [&](char separator) { return std::ranges::count_if(sample, split_by(separator)); };
  if (const char best = std::ranges::max(marks, {}, lines_split); lines_split(best) > (std::ssize(sample) - 1) / 2) {
    const std::string& last = sample.back();
    // The suffix settles a tie, unless the commas may be decimal ones.
    const bool settled = best == implied && (best != ',' || !starts_as_number(last.substr(last.rfind(',') + 1)));
    for (const char rival : marks) {
      const bool tied = rival != best && !settled && lines_split(rival) == lines_split(best);
      if (tied && width_of(last, rival) >= width_of(last, best)) throw ask(best, rival);
    }
    // A first line that it does not split may be the header of a table that is split in another way.
    const bool titled = !split_by(best)(sample[0]);
    const std::size_t words = best == '\t' || last.find(std::string{best, ' '}) != last.npos ? 0 : width_of(last, ' ');
    const bool more_words = !settled && words + (best == '|' ? 1 : 0) > width_of(last, best);
    if (words > 1 && words == width_of(sample[0], ' ') && (titled || more_words)) throw ask(best, ' ');
    return titled && best == '|' && first_column ? throw ask(best, ',') : best;
  }
  // What is left is split by spaces, or is one column whose keys may hold them.
  const auto is_name = [&](const std::string& line) { return same_but_for_case(trimmed(line), column); };
  if (!is_usual(sample, split_by(' ')) || std::ranges::any_of(sample, is_name)) return ',';
  if (implied == 0 || !first_column) return ' ';
  return split_by(' ')(sample.front()) ? throw ask(implied, ' ') : implied;
}

// The rows that are not empty.
class Rows {
 public:
  Rows(engine::Lines& lines, const std::string& column, const std::string& separator, char implied) : lines_(lines) {
    for (std::string_view line; sample_.size() < sample_lines && next_line(line); ++replayed_) {
      sample_.emplace_back(line);
      sample_numbers_.push_back(number_);
    }
    replayed_ = 0;
    const std::size_t given = std::ranges::find(separator_names, separator) - separator_names.begin();
    separator_ = given < separators.size() ? separators[given] : choose_separator(sample_, column, implied);
  }

  [[nodiscard]] bool spaced() const { return separator_ == ' '; }

  bool next(Row& row) {
    const auto go_on = [&](std::string_view& line) {
      return number_ - row.line < most_lines_in_a_row && next_line(line);
    };
    for (std::string_view line; next_line(line);) {
      row.line = number_;
      if (!split_cells(line, separator_, row.cells, go_on)) throw row.error("a quote is not closed within its cell");
      if (row.cells.size() > most_cells) throw row.error("over the limit of " + to_string(most_cells) + " cells");
      if (row.width() != 0) return true;
    }
    return false;
  }

 private:
  bool next_line(std::string_view& line) {
    const bool sampled = replayed_ < sample_.size();
    auto found = sampled ? std::optional<std::string_view>(sample_[replayed_]) : lines_.next();
    while (found && trimmed(*found).empty()) found = lines_.next();
    number_ = sampled ? sample_numbers_[replayed_++] : lines_.number();
    line = found.value_or("");
    return found.has_value();
  }

  engine::Lines& lines_;
  Texts sample_;
  std::vector<std::size_t> sample_numbers_;
  std::size_t replayed_ = 0;
  std::size_t number_ = 0;
  char separator_ = ',';
};

struct Layout {
  std::size_t top = 0;  // among the first rows, the header or else the first request; titles are above it
  std::size_t column = 0;
  bool has_header = true;
};

Layout layout_by_name(std::span<const Row> rows, const std::string& name, bool spaced) {
  for (std::size_t top = 0; top < rows.size(); ++top) {
    const Texts& cells = rows[top].cells;
    const bool exact = std::ranges::count(cells, name) != 0;
    const auto matches = [&](const auto& cell) { return exact ? cell == name : same_but_for_case(cell, name); };
    const auto count = std::ranges::count_if(cells, matches);
    const bool in_title = spaced && top + 1 < rows.size() && rows[top + 1].cells != cells &&
                          std::ranges::any_of(rows[top + 1].cells, matches);
    if (count == 0 || in_title) continue;
    if (count > 1) throw rows[top].error("several columns are named '" + name + "'; give a number with --set column=");
    return {top, static_cast<std::size_t>(std::ranges::find_if(cells, matches) - cells.begin())};
  }
  const Row& widest = *std::ranges::max_element(rows, {}, &Row::width);
  throw widest.error("--set column=" + name + " names none of: " + widest.listed());
}

// Whether the first row has a word at the head of a column of numbers.
bool heads_numbers(std::span<const Row> rows) {
  const Texts& head = rows.front().cells;
  for (std::size_t column = 0; column < head.size(); ++column) {
    std::array<int, 2> below{};  // words, numbers
    for (const auto& [line, cells] : rows) {
      if (column < cells.size() && !cells[column].empty() && cells != head) ++below[starts_as_number(cells[column])];
    }
    if (below[0] == 0 && below[1] != 0 && !head[column].empty() && !starts_as_number(head[column])) return true;
  }
  return false;
}

Layout layout_by_number(std::span<const Row> rows, const std::string& typed, const std::string& header) {
  const Row& widest = *std::ranges::max_element(rows, {}, &Row::width);
  const std::size_t column = typed.empty() ? 0 : std::strtoull(typed.c_str(), nullptr, 10) - 1;
  if (column >= widest.width() || (typed.empty() && widest.width() > 1)) {
    throw widest.error("--set column= must name the keys, or be between 1 and " + to_string(widest.width()) +
                       " (--set format=text takes whole lines): " + widest.listed());
  }
  const auto has_number = [&](std::size_t at) { return std::ranges::any_of(rows[at].cells, starts_as_number); };
  const auto is_header = [&](std::size_t at) { return !has_number(at) && heads_numbers(rows.subspan(at)); };
  // A title is a row of another width. One with a cell that may be a key could be a request, unless a header follows.
  const auto is_title = [&](const Row& row) { return row.width() != rows.back().width() && !is_digits(row.listed()); };
  std::size_t top = std::ranges::find_if_not(rows, is_title) - rows.begin();
  const std::size_t keyless_width = column == 0 && starts_as_number(rows[top].cells[0]) ? 1 : column;
  const auto has_key = [&](const Row& row) { return row.cells.size() > 1 && row.width() > keyless_width; };
  if (header == "no" || !is_header(top)) top = std::ranges::find_if(rows.first(top), has_key) - rows.begin();
  if (header != "auto" || is_header(top)) return {top, column, header != "no"};
  const bool header_follows = widest.width() > 1 && top + 1 < rows.size() && is_header(top + 1);
  if (has_number(top) && !heads_numbers(rows.subspan(top)) && !header_follows) return {top, column, false};
  throw rows[top].error("a header or a request? Use --set header=yes, --set header=no or --set column=NAME");
}

}  // namespace

void require_plain_list(const Texts& sample) {
  refuse_json_lines(sample);
  if (std::ranges::any_of(separators, [&](char separator) { return is_usual(sample, split_by(separator)); })) {
    throw BadInput("a table or a list of keys? Use --set column=N, --set format=arc or --set format=text");
  }
  if (!is_usual(sample, is_digits) || starts_as_number(sample[0])) return;
  if (!std::is_partitioned(sample.rbegin(), sample.rend(), is_digits)) return;
  throw BadInput("is the text above its numbers a header or a request? Use --set header=yes or --set format=text");
}

void read_table(engine::Lines& lines, const std::string& column, const engine::Params& params, char implied,
                const std::function<void(std::span<const std::string>, std::size_t)>& take) {
  const std::string& header = params.text("header");
  if (!is_digits(column) && header == "no") throw BadInput("with --set header=no, --set column= must be a number");
  Rows rows(lines, column, params.text("separator"), implied);
  std::vector<Row> first;
  for (Row row; first.size() < sample_lines && rows.next(row);) first.push_back(row);
  if (first.empty()) return;
  const Layout layout =
      is_digits(column) ? layout_by_number(first, column, header) : layout_by_name(first, column, rows.spaced());
  const auto heading = std::span(first).first(layout.top + (layout.has_header ? 1 : 0));
  const std::size_t width = layout.has_header ? heading.back().width() : first[layout.top].cells.size();
  const auto take_row = [&](const Row& row) {
    // Files that have been joined repeat their headings.
    if (std::ranges::count(heading, row.cells, &Row::cells) != 0) {
      if (width > 1 || header != "yes" || starts_as_number(first.back().cells[0])) return;
      throw row.error("the header comes again; --set column=NAME drops every such row, and --set header=no keeps all");
    }
    // A short row may only have lost empty cells, but one that stops at the key may have been cut off within it.
    const std::size_t size = row.cells.size();
    const bool misfit = row.width() > width || (size < width && (rows.spaced() || size == layout.column + 1));
    if (size <= layout.column || (misfit && (layout.has_header || params.text("separator") != "space"))) {
      throw row.error(to_string(size) + " cells, where the table has " + to_string(width) + "; see --set separator=");
    }
    const std::string& key = row.cells[layout.column];
    if (key.empty()) throw row.error("the key, in column " + to_string(layout.column + 1) + ", is empty");
    const bool is_rule = layout.has_header && &row == &heading.back() + 1 && key.find_first_not_of("-=:") == key.npos;
    const bool is_total = layout.column != 0 && same_but_for_case(row.cells[0], "total");
    if (is_total || (is_rule && std::ranges::none_of(row.cells, starts_as_number))) {
      throw row.error("a total, a rule or a row of units would count as a request; remove it");
    }
    take(std::span(row.cells).subspan(layout.column), row.line);
  };
  std::ranges::for_each(std::span(first).subspan(heading.size()), take_row);
  for (Row row; rows.next(row);) take_row(row);
}

}  // namespace stressprim::cache
