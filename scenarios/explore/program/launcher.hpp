// Runs schedules of a whole program, in a process of its own that has the runtime in it.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <stressprim/scenarios/explore/executor.hpp>
#include <stressprim/scenarios/explore/program/wire.hpp>

namespace stressprim::explore {

struct Command {
  std::string executable;
  std::vector<std::string> arguments;
  std::string directory;
};

class Launcher final : public Executor {
 public:
  // `preloads` are names of files beside this program.
  Launcher(Command command, std::vector<std::string> preloads);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // A schedule may take up to `timeout`. `keep_alive` is called meanwhile.
  void set_patience(std::chrono::nanoseconds timeout, std::function<void()> keep_alive);
  void set_mode(Mode mode);
  // Each schedule is then this simulation, and needs a plan with stacks.
  void simulate(const SimulationPlan& plan) { simulation_ = plan, set_mode(Mode::one_schedule); }
  [[nodiscard]] Mode mode() const { return mode_; }
  // The next schedule gets a fresh process.
  void stop();

  // Throws engine::BadInput if the program cannot be started.
  Outcome& perform(const check::Program& program, const Plan& plan) override;
  [[nodiscard]] bool is_whole_program() const override { return true; }
  Coverage& coverage() override { return *coverage_; }
  symbols::Symbols& symbols() override { return symbols_; }
  [[nodiscard]] std::optional<std::uint64_t> place_of(std::uintptr_t pc) const override;

  // The end of what the last schedule printed.
  [[nodiscard]] std::string output(std::size_t most_bytes) const;

  // Whether a child that the program forked has started threads, in any schedule so far.
  [[nodiscard]] bool has_threads_in_child() const;

  // Replaces this process with the program, which follows the schedule and traps where it fails.
  [[noreturn]] void become(const Schedule& schedule);

 private:
  [[nodiscard]] std::vector<std::string> environment(Detail detail) const;
  void start(Detail detail);
  bool await_readable();
  void await_reply(Order& order);
  void explain_silent_end();

  Command command_;
  std::vector<std::string> preloads_;
  std::chrono::nanoseconds timeout_ = std::chrono::seconds(60);
  std::function<void()> keep_alive_ = [] {};
  Mode mode_ = Mode::many_schedules;
  std::optional<SimulationPlan> simulation_;
  Detail detail_ = Detail::none;
  int output_;
  int children_;
  int coverage_file_;
  Coverage* coverage_;
  int wire_ = -1;
  pid_t process_ = 0;
  pid_t worker_ = 0;   // that runs the schedule; 0 until a thread has been started
  std::string stuck_;  // why it was interrupted, if it was
  Reply reply_;
  symbols::Symbols symbols_;
};

}  // namespace stressprim::explore
