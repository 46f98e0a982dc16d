#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>
#include <stressprim/scenarios/explore/program/frameworks.hpp>
#include <stressprim/scenarios/explore/program/launcher.hpp>

namespace stressprim::explore {
namespace {

constexpr std::chrono::milliseconds look_period{50};
// Time is counted in looks, so a machine that stands still does not count against the program.
constexpr int looks_until_asleep = 40;
constexpr const char* waits_unseen = "it waits in a call that the explorer does not model";

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> words_of(const Command& command) {
  std::vector<std::string> words = command.arguments;
  words.insert(words.begin(), command.executable);
  return words;
}

std::int64_t cpu_time_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &time);
  return time.tv_sec * one_second + time.tv_nsec;
}

// Such a process uses no CPU time either, but will go on by itself.
bool waits_for_cpu_or_disk(pid_t process) {
  std::error_code gone;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", process), gone), end; task != end;
       task.increment(gone)) {
    std::string status;
    std::getline(std::ifstream(task->path() / "stat"), status);
    const std::string_view state = std::string_view(status).substr(status.rfind(')') + 1);
    if (state.starts_with(" R") || state.starts_with(" D")) return true;
  }
  return false;
}

std::array<int, 2> make_wire() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw engine::HarnessError(fmt::format("no socket for the program: {}", std::strerror(errno)));
  }
  return ends;
}

Coverage* map_coverage(int file) {
  void* mapped = ::ftruncate(file, sizeof(Coverage)) == 0
                     ? ::mmap(nullptr, sizeof(Coverage), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED)
    throw engine::HarnessError(fmt::format("no memory to share with the program: {}", std::strerror(errno)));
  return static_cast<Coverage*>(mapped);
}

}  // namespace

Launcher::Launcher(Command command, std::vector<std::string> preloads)
    : command_(std::move(command)),
      preloads_(std::move(preloads)),
      output_(::memfd_create("output", MFD_CLOEXEC)),
      children_(::memfd_create("children", MFD_CLOEXEC)),
      coverage_file_(::memfd_create("coverage", MFD_CLOEXEC)),
      coverage_(map_coverage(coverage_file_)) {}

Launcher::~Launcher() {
  stop();
  ::close(output_);
  ::close(children_);
  ::close(coverage_file_);
  ::munmap(coverage_, sizeof *coverage_);
}

void Launcher::set_patience(std::chrono::nanoseconds timeout, std::function<void()> keep_alive) {
  timeout_ = timeout;
  keep_alive_ = std::move(keep_alive);
}

void Launcher::set_mode(Mode mode) {
  stop();
  mode_ = mode;
}

// Its workers die with it, and anything else that it has started dies with this process's group.
void Launcher::stop() {
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
  if (wire_ >= 0) ::close(std::exchange(wire_, -1));
  process_ = worker_ = 0;
}

// The files go by name, since LD_PRELOAD has no way to hold a path with a space.
std::vector<std::string> Launcher::environment(Detail detail) const {
  const auto value_of = [](const char* name) {
    return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  const std::string folders = value_of("LD_LIBRARY_PATH");
  const std::string own_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::vector<std::string> settings{fmt::format("{}={}{}{}", mode_variable, static_cast<int>(mode_),
                                                static_cast<int>(detail), value_of("LD_PRELOAD")),
                                    "LD_PRELOAD=" + results::join(preloads_, " ") + ' ' + value_of("LD_PRELOAD"),
                                    "LD_LIBRARY_PATH=" + folders + (folders.empty() ? "" : ":") + own_folder,
                                    "LD_BIND_NOW=1"};  // or every schedule would look the same symbols up again
  if (const auto& plan = simulation_) {
    settings.push_back(
        fmt::format("{}={} {} {} {}", simulation_variable, plan->seed, plan->cores, plan->steps, plan->transfer_time));
  }
  const std::size_t own = settings.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(std::span(settings).first(own), sets_it)) settings.emplace_back(*entry);
  }
  return settings;
}

void Launcher::start(Detail detail) {
  stop();
  detail_ = detail;
  static_cast<void>(::ftruncate(output_, 0) == 0);
  ::lseek(output_, 0, SEEK_SET);
  const auto [ours, theirs] = make_wire();
  wire_ = ours;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs, wire_descriptor);
  ::posix_spawn_file_actions_adddup2(&actions, children_, children_descriptor);
  ::posix_spawn_file_actions_adddup2(&actions, coverage_file_, coverage_descriptor);
  ::posix_spawn_file_actions_adddup2(&actions, output_, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output_, STDERR_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addchdir_np(&actions, command_.directory.c_str());
  std::vector<std::string> words = words_of(command_);
  std::vector<std::string> settings = environment(detail);
  const int error = ::posix_spawn(&process_, command_.executable.c_str(), &actions, nullptr, pointers_to(words).data(),
                                  pointers_to(settings).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(theirs);
  if (error != 0)
    throw engine::BadInput(fmt::format("{} cannot be started: {}", command_.executable, std::strerror(error)));
}

void Launcher::become(const Schedule& schedule) {
  mode_ = Mode::under_debugger;
  const auto [ours, theirs] = make_wire();
  Order order{{.schedule = schedule, .detail = Detail::steps}};
  constexpr int most_order_bytes = 64 << 20;
  ::setsockopt(ours, SOL_SOCKET, SO_SNDBUF, &most_order_bytes, sizeof most_order_bytes);
  Wire::send(ours, order);
  ::dup2(theirs, wire_descriptor);
  std::vector<std::string> words = words_of(command_);
  std::vector<std::string> settings = environment(order.plan.detail);
  std::filesystem::current_path(command_.directory);
  ::execve(command_.executable.c_str(), pointers_to(words).data(), pointers_to(settings).data());
  throw engine::BadInput(fmt::format("{} cannot be started: {}", command_.executable, std::strerror(errno)));
}

// Interrupts a program that sleeps in the kernel or runs for too long, and is false if even that brings no answer.
// Until it starts a thread it may wait for what it likes, such as another process.
bool Launcher::await_readable() {
  pollfd wire{wire_, POLLIN, 0};
  std::int64_t cpu_time = 0;
  for (int looks = 1, idle_looks = 0; ::poll(&wire, 1, look_period.count()) <= 0; ++looks) {
    keep_alive_();
    const pid_t running = worker_ != 0 ? worker_ : process_;
    const std::int64_t before = std::exchange(cpu_time, cpu_time_of(running));
    idle_looks = before == cpu_time && !waits_for_cpu_or_disk(running) ? idle_looks + 1 : 0;
    if (!stuck_.empty()) {
      if (looks > looks_until_asleep) return false;
    } else if (const bool is_late = looks * look_period > timeout_;
               is_late || (worker_ != 0 && idle_looks > looks_until_asleep)) {
      stuck_ = idle_looks > 0 ? waits_unseen
                              : fmt::format("one schedule ran for over {}; if it needs that long, raise --timeout",
                                            engine::duration_to_string(timeout_.count()));
      ::kill(running, stuck_signal);
      looks = 0;
    }
  }
  return true;
}

void Launcher::await_reply(Order& order) {
  stuck_.clear();
  Wire::send(wire_, order);
  do {
    if (!await_readable() || !Wire::receive(wire_, reply_)) return explain_silent_end();
    if (reply_.process != 0) worker_ = reply_.process;
    if (!reply_.needs_own_process) continue;
    mode_ = Mode::one_schedule;
    Wire::send(wire_, order);
  } while (reply_.process != 0 || reply_.needs_own_process);
}

void Launcher::explain_silent_end() {
  int status = 0;
  bool has_ended = false;
  for (int look = 0; stuck_.empty() && !has_ended && look < looks_until_asleep; ++look) {
    has_ended = ::waitpid(process_, &status, WNOHANG) == process_;
    if (!has_ended) std::this_thread::sleep_for(look_period);
  }
  if (has_ended) process_ = 0;
  reply_ = {.is_last = true};
  Outcome& outcome = reply_.outcome;
  outcome.started_threads = worker_ != 0;
  if (has_ended && worker_ == 0 && WIFEXITED(status)) {
    constexpr int missing_library = 127;
    const std::string printed = output(1000);
    if (WEXITSTATUS(status) == missing_library || printed.find("not found (required by") != std::string::npos) {
      throw engine::BadInput(fmt::format("{} cannot be started: {}", command_.executable, engine::trimmed(printed)));
    }
  }
  const int signal = has_ended && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.ending = signal == 0 || signal == SIGKILL ? Ending::unsupported : Ending::failed;
  if (signal == SIGKILL) {
    outcome.fault.message = "it was killed, perhaps because memory ran out";
  } else if (signal != 0) {
    outcome.fault = {
        "crash", fmt::format("the program got SIG{} ({})", ::sigabbrev_np(signal), ::sigdescr_np(signal)), {}, signal};
  } else if (stuck_.empty()) {
    outcome.fault.message = "it closed descriptors that it did not open, or ran another program in its place";
  }
}

Outcome& Launcher::perform(const check::Program&, const Plan& plan) {
  keep_alive_();
  const bool is_fresh = process_ == 0 || plan.detail != detail_;
  if (is_fresh) start(plan.detail);
  Order order{plan, is_fresh};
  await_reply(order);
  // An interruption that came too late must not end the next schedule.
  if (reply_.is_last || !stuck_.empty()) stop();
  if (!reply_.files.empty()) symbols_.set_files(std::move(reply_.files), command_.executable);

  Fault& fault = reply_.outcome.fault;
  if (reply_.outcome.ending == Ending::unsupported && fault.message.empty()) {
    fault.message = stuck_;
    const auto stack =
        fault.evidence.empty() ? std::vector<results::Frame>() : symbols_.stack(fault.evidence.front().stack);
    if (stuck_ == waits_unseen && !stack.empty() && !stack.front().function.empty()) {
      fault.message = fmt::format("it waits in {}, which the explorer does not model", stack.front().function);
    }
  }
  if (fault.kind == "exit") {
    constexpr std::size_t most_searched = 1 << 16;
    const std::string place = failed_assertion(output(most_searched));
    if (!place.empty()) fault.message = "an assertion failed at " + place;
  }
  return reply_.outcome;
}

std::optional<std::uint64_t> Launcher::place_of(std::uintptr_t pc) const {
  const auto& files = symbols_.files();
  for (std::uint64_t index = 0; index < files.size(); ++index) {
    if (files[index].holds(pc)) return (index << place_offset_bits) + (pc - files[index].base);
  }
  return std::nullopt;
}

bool Launcher::has_threads_in_child() const { return ::lseek(children_, 0, SEEK_END) > 0; }

std::string Launcher::output(std::size_t most_bytes) const {
  struct stat status{};
  ::fstat(output_, &status);
  const auto size = static_cast<std::size_t>(status.st_size);
  std::string text(std::min(size, most_bytes), '\0');
  if (::pread(output_, text.data(), text.size(), static_cast<off_t>(size - text.size())) < 0) return {};
  return text.size() == size ? text : "[...]" + text.substr(std::min(text.find('\n'), text.size()));
}

}  // namespace stressprim::explore
