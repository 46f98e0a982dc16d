// Runs schedules of the code in one twin, or of the whole program that it has been loaded into. The hooks are its only
// other users.
#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <stressprim/scenarios/explore/runtime/locks.hpp>
#include <stressprim/scenarios/explore/runtime/thread_exit.hpp>
#include <stressprim/scenarios/explore/runtime/threads.hpp>

namespace stressprim::explore {

// What a schedule of a twin runs. Each function is called on an actor, with the hooks on.
class Trial {
 public:
  [[nodiscard]] virtual std::size_t threads() const = 0;
  virtual void set_up() = 0;
  // In a warm schedule, each thread does this in turn, as the last part of the set-up.
  virtual void warm_up(std::size_t /*thread*/) {}
  virtual void run(std::size_t thread) = 0;
  virtual void tear_down() = 0;

  // For a settled schedule: the runtime has saved the state that `set_up` left. While `set_up` would do the same again,
  // `restore_set_up` may put back the trial's own part of that and return true.
  virtual void save_set_up() {}
  virtual bool restore_set_up() { return false; }

 protected:
  ~Trial() = default;
};

enum class Switching { fastest, through_kernel };

// There is one in a process, and it is never destroyed: the twin's statics point into its heap.
class Runtime {
 public:
  static Runtime& instance();

  // Calls `open`, which loads the twin, whose canonical path is `file`, and takes from it what trials need. Every
  // schedule starts from the state that this leaves. Throws engine::Unsupported if the twin is not instrumented.
  void load(const std::string& file, const std::function<void()>& open);

  // Calls `driver`, which may call `run`, on another thread. Meanwhile calls `watch` here, with whether a schedule has
  // ended since the last time. What `watch` throws leaves that thread running, so the process must then end.
  void drive(const std::function<void()>& driver, const std::function<void(bool progressed)>& watch,
             Switching switching = Switching::fastest);

  // The outcome lasts until the next call.
  Outcome& run(Trial& trial, const Plan& plan) { return run(trial, plan, *make_scheduler(plan)); }
  Outcome& run(Trial& trial, const Plan& plan, Scheduler& scheduler);

  // In place of any `run`, and only once: runs `body` on the main actor, and the threads that it starts, as a
  // Simulation.
  Outcome& simulate(const SimulationPlan& plan, const std::function<void()>& body);
  // The same for a program, straight after `adopt_program`.
  void simulate_program(const SimulationPlan& plan) { execution.simulate(*new Simulation(execution, heap, plan)); }

  // Makes the calling thread the main actor of a whole program, which runs on unchecked. `driver` starts when it first
  // starts a thread, or ends before that, and may then call `resume` once.
  void adopt_program(void (*driver)(), Detail detail, Coverage& coverage);
  Outcome& resume(const Plan& plan);
  [[nodiscard]] bool runs_program() const { return runs_program_; }
  Carriers& carriers() { return *carriers_; }

  // Within a hook. Threads of one `kind` run the same function.
  Threads::Handle start_thread(const Threads::Thread& thread, std::uintptr_t kind);
  // What `gettid` gives.
  [[nodiscard]] pid_t thread_id();
  // Runs the current thread's destructors, and ends it.
  void end_thread();
  [[noreturn]] void end_program(int status);

  // Within a hook: the bounds of a call to the object under test. `tag` goes into the trace.
  void begin_call(std::uint64_t tag);
  void end_call(std::uint64_t tag);

  // How many more of the current actor's `new`s there are up to one that fails; 0 if none does.
  int& allocations_until_failure() { return actors_[execution.current()].allocations_until_failure; }

  [[nodiscard]] const Image& image() const { return image_; }
  // The twin's first static constructor calls this.
  void note_instrumented() { instrumented_ = image_.find(file_); }
  // While the twin is being loaded: it does something that cannot be explored.
  void refuse_loading(std::string reason) { refusal_ = std::move(reason); }
  // After loading: an actor that reaches the twin's instruction at `pc` ends the search, for this reason.
  void refuse_instruction(std::uintptr_t pc, std::string reason);

  // Within a hook: the current actor throws. `last_throw` is then that step, as evidence.
  void note_throw() { actors_[execution.current()].last_throw = execution.site(); }
  [[nodiscard]] Evidence last_throw() {
    return execution.evidence({.action = Action::fault, .value = 1}, actors_[execution.current()].last_throw,
                              "throws, and nothing catches it");
  }

  // How many the code is told that there are; 0 for the machine's own number.
  unsigned cpus = 0;

  // Of a program: it has changed what cannot be put back in this process.
  bool changed_mappings = false;
  // Likewise a bit for each signal whose handler it has set, from signal 1 upwards.
  std::uint64_t changed_signals = 0;
  // The state of the numbers that stand in for the system's random ones.
  engine::Random entropy{0};

  // How many more blocks the code has taken from the C heap than it has given back, through other libraries.
  std::int64_t foreign_blocks = 0;

  MemoryModel model;
  Heap heap;
  Execution execution{model, heap};
  Guide guide{execution, model};
  Memory memory{execution, model, heap};
  Locks locks{execution, model, memory};
  Threads threads{execution, model};
  ThreadExit thread_exit;

 private:
  Runtime() = default;

  struct Actor {
    Bytes thread_locals;
    Site last_throw;
    int allocations_until_failure = 0;
  };

  // All that a twin has while its main actor is alone.
  struct State {
    Image::Saved statics;
    Heap::Saved heap;
    ThreadExit thread_exit;
    engine::Random entropy{0};
    std::array<std::vector<std::byte>, main_actor + 1> thread_locals;
    VirtualTime now = 0;
    bool is_warm = false;
  };

  [[nodiscard]] bool runs_code() const { return trial_ != nullptr || runs_program_ || simulated_body_ != nullptr; }
  void choose_carriers(Switching switching);
  void follow_plan();
  void before_threads();
  void save(State& state);
  void set_up();
  void warm_up_threads();
  void save_thread_locals();
  void restore_thread_locals();
  void await_threads();
  static void act(ActorId actor);
  void play(ActorId actor);
  void play_main();
  void run_destructors();
  void check_leaks();
  static void catch_crashes();
  static void on_signal(int signal, siginfo_t* details, void* context);
  [[noreturn]] static void on_terminate();

  std::string file_;
  Image image_;
  bool instrumented_ = false;
  std::string refusal_;
  std::map<std::uintptr_t, std::string> refused_instructions_;
  bool runs_program_ = false;
  Carriers* carriers_ = nullptr;
  const Plan* plan_ = nullptr;
  Scheduler* scheduler_ = nullptr;
  bool follows_plan_ = false;
  State loaded_;
  State after_set_up_;
  const Trial* saved_trial_ = nullptr;  // whose that is
  bool resumes_ = false;                // this schedule starts from it
  std::vector<Actor> actors_;
  std::size_t running_threads_ = 0;  // of the trial
  std::size_t calling_threads_ = 0;
  Trial* trial_ = nullptr;
  const std::function<void()>* simulated_body_ = nullptr;
  std::atomic<std::uint64_t> schedules_ = 0;
};

// The message of the exception in flight.
std::string describe_current_exception();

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
