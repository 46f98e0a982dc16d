#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/detail/input.hpp>
#include <stressprim/scenarios/runner/process/command.hpp>
#include <stressprim/scenarios/runner/process/interrupt.hpp>

namespace stressprim::runner {
namespace {

// Of what a command prints only the end is kept.
constexpr std::size_t most_kept_bytes = std::size_t{64} << 20;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::array<int, 2> make_pipe() {
  std::array ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw engine::HarnessError(std::strerror(errno));
  return ends;
}

// It is then as free as before, so its threads can spread, but the scheduler has no reason to move it.
void move_to(int cpu) {
  cpu_set_t all;
  cpu_set_t one{};
  CPU_SET(cpu, &one);
  if (::sched_getaffinity(0, sizeof all, &all) == 0 && ::sched_setaffinity(0, sizeof one, &one) == 0)
    ::sched_setaffinity(0, sizeof all, &all);
}

class Process {
 public:
  Process(std::vector<std::string> words, Surroundings around) {
    for (char** entry = environ; *entry != nullptr; ++entry) around.settings.emplace_back(*entry);
    const std::vector<char*> arguments = pointers_to(words);
    const std::vector<char*> environment = pointers_to(around.settings);
    const std::array output = make_pipe(), errors = make_pipe(), refusal = make_pipe();
    pid_ = ::fork();
    if (pid_ == 0) {
      ::setpgid(0, 0);
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      ::dup2(output[1], STDOUT_FILENO);
      ::dup2(errors[1], STDERR_FILENO);
      if (around.first_cpu >= 0) move_to(around.first_cpu);
      ::execvpe(arguments.front(), arguments.data(), environment.data());
      ::_exit(::write(refusal[1], &errno, sizeof errno) > 0 ? 1 : 2);
    }
    if (pid_ < 0) error_ = errno;
    for (const int end : {output[1], errors[1], refusal[1]}) ::close(end);
    while (::read(refusal[0], &error_, sizeof error_) < 0 && errno == EINTR) continue;
    ::close(refusal[0]);
    pipes_ = {{{output[0], POLLIN, 0}, {errors[0], POLLIN, 0}}};
    // It becomes readable when the process ends, which a pipe that it has passed on would not show.
    pipes_.back() = {error_ == 0 ? static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)) : -1, POLLIN, 0};
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  ~Process() {
    for (const pollfd& pipe : pipes_) ::close(pipe.fd);
    if (pid_ < 0) return;
    ::kill(-pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] int error() const { return error_; }

  // Reads what it has printed. False if there was nothing for this long.
  bool read(std::chrono::milliseconds wait, CommandResult& result) {
    if (::poll(pipes_.data(), pipes_.size(), static_cast<int>(wait.count())) <= 0) return false;
    bool has_read = false;
    for (std::size_t stream = 0; stream < 2; ++stream) {
      if (pipes_[stream].revents == 0) continue;
      std::string& text = stream == 0 ? result.output : result.errors;
      std::array<char, 16384> block;
      const ssize_t got = ::read(pipes_[stream].fd, block.data(), block.size());
      got > 0 ? void(text.append(block.data(), static_cast<std::size_t>(got)))
              : void(::close(std::exchange(pipes_[stream].fd, -1)));
      if (text.size() > most_kept_bytes) text.erase(0, text.size() / 2);
      has_read = true;
    }
    return has_read;
  }

  // It is not reaped yet, so that its group can still be ended.
  [[nodiscard]] std::optional<int> status() const {
    siginfo_t end{};
    if (::waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0)
      return std::nullopt;
    return end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : W_EXITCODE(0, end.si_status);
  }

 private:
  pid_t pid_ = 0;
  int error_ = 0;
  std::array<pollfd, 3> pipes_{};
};

}  // namespace

std::string CommandResult::last_words() const {
  constexpr std::size_t most_bytes = 600;
  const auto end_of = [](const std::string& text) {
    return text.size() <= most_bytes ? text
                                     : text.substr(text.find('\n', text.size() - most_bytes) + 1).substr(0, most_bytes);
  };
  return std::string(engine::trimmed(end_of(output) + end_of(errors)));
}

CommandResult run_command(std::vector<std::string> words, engine::Nanoseconds timeout, const Surroundings& around) {
  const DeferredInterrupts deferred;
  const std::string program = words.front();
  Process process(std::move(words), around);
  if (process.error() != 0)
    throw engine::BadInput(fmt::format("{} cannot be started: {}", program, std::strerror(process.error())));
  // Time is counted in slices, so that time spent suspended by Ctrl-Z does not count.
  constexpr std::chrono::milliseconds slice{100};
  CommandResult result;
  auto last = std::chrono::steady_clock::now();
  for (std::chrono::nanoseconds spent{}; !result.status && spent.count() < timeout; result.status = process.status()) {
    throw_if_interrupted();
    process.read(slice, result);
    const auto now = std::chrono::steady_clock::now();
    spent += std::min<std::chrono::nanoseconds>(now - std::exchange(last, now), 2 * slice);
  }
  constexpr int most_last_reads = 64;
  for (int reads = 0; reads < most_last_reads && process.read({}, result);) ++reads;
  throw_if_interrupted();
  return result;
}

}  // namespace stressprim::runner
