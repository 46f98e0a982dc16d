#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <stressprim/cli/text/streams.hpp>
#include <stressprim/cli/text/terminal.hpp>
#include <stressprim/results/errors.hpp>

namespace stressprim::cli {
namespace {

void reopen_stream(int descriptor, const char* device, int mode) {
  const int opened = ::open(device, mode);
  if (opened < 0) throw results::OutputError(fmt::format("cannot open {}: {}", device, std::strerror(errno)));
  if (opened == descriptor) return;
  ::dup2(opened, descriptor);
  ::close(opened);
}

}  // namespace

void prepare_standard_streams() {
  // Opened the wrong way round, these two still fail as closed streams do.
  if (::fcntl(STDIN_FILENO, F_GETFD) < 0) reopen_stream(STDIN_FILENO, "/dev/null", O_WRONLY);
  if (::fcntl(STDOUT_FILENO, F_GETFD) < 0) reopen_stream(STDOUT_FILENO, "/dev/full", O_RDONLY);
  // Code under test writes here too, and must not be blamed if that fails.
  if (::write(STDERR_FILENO, "", 0) < 0) reopen_stream(STDERR_FILENO, "/dev/null", O_WRONLY);
  // A write beyond `ulimit -f` then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void print_text(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::FILE* screen_beside(const std::string& output) {
  const bool taken = output == "-" || output == "/dev/stdout" || output == "/dev/fd/1" || output == "/proc/self/fd/1";
  return taken ? stderr : stdout;
}

void print_warning(const std::string& warning) {
  print_text(stderr, fmt::format("{} {}\n", toned("warning:", Tone::warning, stderr), printable(warning)));
}

void check_standard_output() {
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw results::OutputError("standard output could not be written");
  }
}

}  // namespace stressprim::cli
