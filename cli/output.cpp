#include <filesystem>

#include <fmt/core.h>

#include <stressprim/cli/output.hpp>
#include <stressprim/cli/terminal.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/scenarios/engine/detail/errors.hpp>

namespace stressprim::cli {

void check_output(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw engine::BadInput(fmt::format("-o {} would replace a file that this command reads", output));
    }
  }
  results::check_writable(output);
}

std::FILE* screen_beside(const std::string& output) {
  return output == "-" || output == "/dev/stdout" ? stderr : stdout;
}

void print_warning(const std::string& warning) {
  fmt::print(stderr, "{} {}\n", toned("warning:", Tone::warning, stderr), printable(warning));
}

}  // namespace stressprim::cli
