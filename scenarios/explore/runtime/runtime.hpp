// Runs one schedule after another of the code in one twin. The hooks are its only other users.
#pragma once

#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <stressprim/scenarios/explore/runtime/locks.hpp>
#include <stressprim/scenarios/explore/runtime/thread_exit.hpp>

namespace stressprim::explore {

// What a schedule runs. Each function is called on an actor, with the hooks on.
class Trial {
 public:
  [[nodiscard]] virtual std::size_t threads() const = 0;
  virtual void set_up() = 0;
  virtual void run(std::size_t thread) = 0;
  virtual void tear_down() = 0;

 protected:
  ~Trial() = default;
};

enum class Switching { fastest, through_kernel };

// There is one in a process, and it is never destroyed: the twin's statics point into its heap.
class Runtime {
 public:
  static Runtime& instance();

  // Calls `open`, which loads the twin `file` and takes from it what trials need. Every schedule starts from the
  // state that this leaves. Throws engine::Unsupported if the twin is not instrumented.
  void load(const std::filesystem::path& file, const std::function<void()>& open);

  // Calls `driver`, which may call `run`, on a worker. Meanwhile calls `watch` here, with whether a schedule has ended
  // since the last time. What either throws leaves the workers stuck, so the process must then end.
  void drive(const std::function<void()>& driver, const std::function<void(bool progressed)>& watch,
             Switching switching = Switching::fastest);

  // The outcome lasts until the next call.
  Outcome& run(Trial& trial, Scheduler& scheduler, Conditions conditions, bool tracing);

  // Within a hook: the bounds of a call to the object under test. `tag` goes into the trace.
  void begin_call(std::uint64_t tag);
  void end_call(std::uint64_t tag);

  // How many more of the current actor's `new`s there are up to one that fails; 0 if none does.
  int& allocations_until_failure() { return allocations_until_failure_[execution.current()]; }

  [[nodiscard]] const Image& image() const { return image_; }
  // The twin's first static constructor calls this.
  void note_instrumented() { instrumented_ = image_.find(file_); }
  // While the twin is being loaded: it does something that cannot be explored.
  void refuse_loading(std::string reason) { refusal_ = std::move(reason); }
  // After loading: an actor that reaches the twin's instruction at `pc` ends the search, for this reason.
  void refuse_instruction(std::uintptr_t pc, std::string reason);

  // Within a hook: the current actor throws. `last_throw` is then that step, as evidence.
  void note_throw() { last_throws_[execution.current()] = execution.note({.action = Action::fault, .value = 1}); }
  [[nodiscard]] Evidence last_throw() const { return {last_throws_[execution.current()], "is not caught"}; }

  MemoryModel model;
  Execution execution{model};
  Heap heap;
  Memory memory{execution, model, heap};
  Locks locks{execution, model, memory};
  ThreadExit thread_exit;

 private:
  Runtime() = default;

  void act(ActorId actor);
  void play(ActorId actor);
  void check_leaks();
  static void catch_crashes();
  static void on_signal(int signal, siginfo_t* details, void*);
  [[noreturn]] static void on_terminate();

  std::filesystem::path file_;
  Image image_;
  bool instrumented_ = false;
  std::string refusal_;
  std::map<std::uintptr_t, std::string> refused_instructions_;
  std::array<StepId, max_actors> last_throws_{};
  std::unique_ptr<Carriers> carriers_;
  std::array<Bytes, max_actors> thread_locals_;
  std::array<int, max_actors> allocations_until_failure_{};
  Trial* trial_ = nullptr;
  std::atomic<std::uint64_t> schedules_ = 0;
};

// Set on a thread while it runs code under test; hooks pass through to the real thing wherever it is null.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Runtime* observer = nullptr;
// Set on the thread that loads the twin, whose static constructors allocate.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Runtime* loader = nullptr;

// Turns the hooks off, or on, for a scope.
class ObserverScope {
 public:
  explicit ObserverScope(Runtime* runtime) : outer_(std::exchange(observer, runtime)) {}
  ObserverScope(const ObserverScope&) = delete;
  ObserverScope& operator=(const ObserverScope&) = delete;
  ~ObserverScope() { observer = outer_; }

 protected:
  Runtime* outer_;
};

}  // namespace stressprim::explore
