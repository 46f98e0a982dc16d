#include <algorithm>
#include <cctype>
#include <charconv>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include <stressprim/scenarios/cache/csv_reader.hpp>

namespace stressprim::cache {
namespace {

using engine::BadInput;
using engine::trimmed;
using Cells = std::vector<std::string>;

constexpr std::string_view delimiters = ",;\t|";

// Splits a record as RFC 4180 has it, and trims each cell. False if it ends inside quotes.
bool split_cells(std::string_view record, char delimiter, Cells& cells) {
  cells.assign(1, {});
  bool quoted = false;
  for (std::size_t at = 0; at < record.size(); ++at) {
    const char next = record[at];
    if (next == '"' && quoted && record.substr(at + 1).starts_with('"')) {
      cells.back() += record[at++];
    } else if (next == '"' && (quoted || trimmed(cells.back()).empty())) {
      quoted = !quoted;
    } else if (next == delimiter && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += next;
    }
  }
  for (std::string& cell : cells) {
    if (const std::string_view inner = trimmed(cell); inner.size() != cell.size()) cell = std::string(inner);
  }
  return !quoted;
}

std::size_t filled_count(const Cells& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, std::string_view()));
}

// Up to the last cell that holds anything.
std::size_t used_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool is_number(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos && parse_whole<double>(cell).has_value();
}

bool has_number(const Cells& cells) { return std::ranges::any_of(cells, is_number); }

bool same_but_for_case(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

// The delimiter that splits the most lines into the same number of cells.
struct Dialect {
  char delimiter = delimiters.front();
  std::size_t width = 1;
  std::size_t lines = 0;
};

Dialect find_dialect(const std::vector<std::string>& sample) {
  Dialect best;
  Cells cells;
  for (const char delimiter : delimiters) {
    std::map<std::size_t, std::size_t> lines_of_width;
    for (const std::string& line : sample) {
      split_cells(line, delimiter, cells);
      const std::size_t lines = ++lines_of_width[cells.size()];
      if (cells.size() > 1 && std::pair(lines, cells.size()) > std::pair(best.lines, best.width)) {
        best = {delimiter, cells.size(), lines};
      }
    }
  }
  // A delimiter in a few lines only is part of their text.
  return best.lines * 2 >= sample.size() ? best : Dialect{};
}

struct Row {
  std::size_t line = 0;
  Cells cells;

  [[nodiscard]] BadInput error(const std::string& message) const {
    return BadInput("line " + std::to_string(line) + ": " + message);
  }
};

// The rows that are not empty.
class Rows {
 public:
  explicit Rows(engine::Lines& lines) : lines_(lines) {
    std::vector<std::string> sample;
    while (sample.size() < sample_lines) {
      const auto line = lines.next();
      if (!line) break;
      ahead_.emplace_back(*line);
      if (!trimmed(*line).empty()) sample.emplace_back(*line);
    }
    dialect_ = find_dialect(sample);
  }

  [[nodiscard]] std::size_t width() const { return dialect_.width; }

  bool next(Row& row) {
    while (const auto line = next_line()) {
      row.line = line_number_;
      if (!split_cells(*line, dialect_.delimiter, row.cells)) finish_quoted(std::string(*line), row);
      if (used_width(row.cells) != 0) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t most_lines_in_a_row = 1000;

  std::optional<std::string_view> next_line() {
    ++line_number_;
    if (ahead_.empty()) return lines_.next();
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    return current_;
  }

  void finish_quoted(std::string record, Row& row) {
    do {
      const auto line = next_line();
      if (!line || line_number_ - row.line >= most_lines_in_a_row) {
        throw row.error("a quote is not closed within " + std::to_string(most_lines_in_a_row) + " lines");
      }
      record.append("\n").append(*line);
    } while (!split_cells(record, dialect_.delimiter, row.cells));
  }

  engine::Lines& lines_;
  std::deque<std::string> ahead_;
  std::string current_;
  std::size_t line_number_ = 0;
  Dialect dialect_;
};

std::string list_of(const Cells& cells) {
  constexpr std::size_t longest = 200;
  std::string list;
  for (std::size_t index = 0; index < used_width(cells); ++index) list += (index == 0 ? "" : ", ") + cells[index];
  return list.size() > longest ? list.substr(0, list.rfind(',', longest)) + ", ..." : list;
}

std::optional<std::size_t> find_name(const Row& row, std::string_view name) {
  const bool has_exact = std::ranges::count(row.cells, name) != 0;
  const auto matches = [&](const std::string& cell) {
    return has_exact ? cell == name : same_but_for_case(cell, name);
  };
  if (std::ranges::count_if(row.cells, matches) > 1) {
    throw row.error("several columns are named '" + std::string(name) + "'; give a number with --set column=");
  }
  const auto found = std::ranges::find_if(row.cells, matches);
  return found == row.cells.end() ? std::nullopt : std::optional<std::size_t>(found - row.cells.begin());
}

// Leaves `row` on the header, below any titles, and returns the column's index.
std::size_t seek_named_column(Rows& rows, Row& row, std::string_view name) {
  Row likeliest = row;
  for (std::size_t seen = 0; seen < sample_lines; ++seen) {
    if (const auto index = find_name(row, name)) return *index;
    if (filled_count(row.cells) > filled_count(likeliest.cells)) likeliest = row;
    if (!rows.next(row)) break;
  }
  throw likeliest.error("--set column=" + std::string(name) + " names none of: " + list_of(likeliest.cells));
}

// Leaves `row` on the first of the table proper, and returns the column's index.
std::size_t seek_numbered_column(Rows& rows, Row& row, std::optional<std::size_t> number) {
  const auto is_title = [&] { return rows.width() > 1 && filled_count(row.cells) == 1 && !has_number(row.cells); };
  for (std::size_t seen = 0; is_title(); ++seen) {
    if (seen == sample_lines || !rows.next(row)) throw BadInput("no row has several cells; try --set format=text");
  }
  if (!number && used_width(row.cells) > 1) {
    throw row.error("choose the column of keys with --set column=NAME or a number from 1: " + list_of(row.cells));
  }
  if (number && (*number == 0 || *number > row.cells.size())) {
    throw row.error("--set column=" + std::to_string(*number) + " is not between 1 and " +
                    std::to_string(row.cells.size()));
  }
  return number.value_or(1) - 1;
}

std::string_view key_cell(const Row& row, std::size_t index, std::size_t width) {
  // A short row may only have lost empty cells, but one that stops at the key may have been cut off within it.
  if (used_width(row.cells) > width || (row.cells.size() < width && row.cells.size() <= index + 1)) {
    throw row.error(std::to_string(row.cells.size()) + " cells, where the table has " + std::to_string(width));
  }
  const std::string& cell = row.cells[index];
  if (cell.empty()) throw row.error("the key, in column " + std::to_string(index + 1) + ", is empty");
  if (cell.find("E+") != std::string::npos && is_number(cell)) {
    throw row.error("the key " + cell + " has been rounded, as by a spreadsheet; save that column as text");
  }
  return cell;
}

}  // namespace

bool looks_like_table(const std::vector<std::string>& sample) {
  const Dialect dialect = find_dialect(sample);
  if (sample.size() < 2 || dialect.lines != sample.size()) return false;
  Cells cells;
  const auto line_has_number = [&](const std::string& line) {
    split_cells(line, dialect.delimiter, cells);
    return has_number(cells);
  };
  return !line_has_number(sample.front()) && std::all_of(sample.begin() + 1, sample.end(), line_has_number);
}

void read_column(engine::Lines& lines, std::string_view column, std::string_view header,
                 const std::function<void(std::string_view)>& take) {
  Rows rows(lines);
  Row row;
  if (!rows.next(row)) return;
  column = trimmed(column);
  const auto number = parse_whole<std::size_t>(column);
  const bool named = !column.empty() && !number;
  if (named && header == "no") throw BadInput("with --set header=no, --set column= must be a number from 1");
  const std::size_t index = named ? seek_named_column(rows, row, column) : seek_numbered_column(rows, row, number);

  const bool has_header = named || header == "yes" || (header == "auto" && !has_number(row.cells));
  const Cells names = has_header ? row.cells : Cells();
  const std::size_t width = std::max(has_header ? used_width(names) : row.cells.size(), index + 1);
  if (!has_header) take(key_cell(row, index, width));
  while (rows.next(row)) {
    // Files that have been joined repeat their header.
    if (row.cells != names) take(key_cell(row, index, width));
  }
}

}  // namespace stressprim::cache
