#include <algorithm>
#include <cstdlib>

#include <fmt/color.h>
#include <unistd.h>

#include <stressprim/cli/text/terminal.hpp>

namespace stressprim::cli {
namespace {

// {fmt} knows how many columns a character takes, and shows it in the padding that it adds.
std::size_t display_width(const std::string& text) {
  return text.size() * 2 - fmt::formatted_size("{:{}}", text, text.size());
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Tone tone_of_status(results::Status status) {
  if (status == results::Status::passed) return Tone::good;
  return status == results::Status::failed || status == results::Status::error ? Tone::bad : Tone::warning;
}

std::string toned(std::string_view text, Tone tone, std::FILE* stream) {
  if (tone == Tone::plain || !is_terminal(stream) || std::getenv("NO_COLOR") != nullptr) return std::string(text);
  const fmt::text_style style = tone == Tone::heading   ? fmt::text_style(fmt::emphasis::bold)
                                : tone == Tone::good    ? fg(fmt::terminal_color::green)
                                : tone == Tone::warning ? fg(fmt::terminal_color::yellow)
                                                        : fg(fmt::terminal_color::red);
  return fmt::format(style, "{}", text);
}

void Table::add(std::vector<std::string> cells, Tone tone) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), tone, false});
}

void Table::add_spanning(std::vector<std::string> cells, Tone tone) {
  add(std::move(cells), tone);
  rows_.back().spanning = true;
}

std::string Table::text(std::FILE* stream) const {
  const auto aligned_cells = [](const Row& row) { return row.cells.size() - (row.spanning ? 1 : 0); };
  std::vector<std::size_t> widths;
  for (const Row& row : rows_) {
    widths.resize(std::max(widths.size(), row.cells.size()));
    for (std::size_t i = 0; i < aligned_cells(row); ++i) widths[i] = std::max(widths[i], display_width(row.cells[i]));
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string padding(i < aligned_cells(row) ? widths[i] - display_width(row.cells[i]) : 0, ' ');
      line += (i < alignment_.size() && alignment_[i] == '>' ? padding + row.cells[i] : row.cells[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += indent_ + toned(line, row.tone, stream) + '\n';
  }
  return text;
}

}  // namespace stressprim::cli
