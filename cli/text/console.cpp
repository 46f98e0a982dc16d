#include <stressprim/cli/text/console.hpp>
#include <stressprim/cli/text/streams.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::cli {

void Console::warn(const std::string& warning) {
  if (progress_) progress_->clear();
  print_warning(warning);
}

void Console::planned(std::size_t cases, const std::string& output) {
  progress_.emplace(cases);
  output_ = output;
  screen_ = screen_beside(output);
}

void Console::begin(const std::string& label, std::size_t cases) { progress_->begin(label_ = label, cases); }

void Console::finished(const std::vector<results::Case>& cases) {
  if (task_text_ != nullptr) print(task_text_(label_, cases, screen_));
}

void Console::saved() {
  if (!results::is_stream(output_)) print("Report: " + results::printable(output_) + '\n');
}

void Console::print(const std::string& text) {
  progress_->clear();
  print_text(screen_, text);
}

}  // namespace stressprim::cli
