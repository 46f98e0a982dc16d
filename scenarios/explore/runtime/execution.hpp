// One schedule in progress: who runs, who waits for what, the virtual time and how it all ends.
//
// Every operation that another thread could notice is `pause`, then its effect, then `did`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <stressprim/scenarios/explore/runtime/call_tree.hpp>
#include <stressprim/scenarios/explore/runtime/carriers.hpp>
#include <stressprim/scenarios/explore/runtime/coverage.hpp>
#include <stressprim/scenarios/explore/runtime/memory_model.hpp>
#include <stressprim/scenarios/explore/runtime/outcome.hpp>
#include <stressprim/scenarios/explore/runtime/polling.hpp>

namespace stressprim::explore {

class Guide;
class Simulation;

class Execution {
 public:
  // A whole program gets more steps than the few calls of a generated one.
  enum class Scale { calls, program };

  Execution(MemoryModel& model, Heap& heap) : model_(model), heap_(heap) {}

  // The main actor then runs alone and unchecked, until `follow`.
  void reset(Carriers& carriers, Scale scale, Detail detail);
  void follow(Scheduler& scheduler, const Conditions& conditions, Guide* guide = nullptr);
  // While the main actor is alone: what it has done so far is no part of the schedule.
  void begin_afresh(VirtualTime now);
  [[nodiscard]] bool is_starting() const { return scheduler_ == nullptr; }
  [[nodiscard]] bool has_ended() const { return ended_; }

  Outcome& outcome() { return outcome_; }
  Novelty& novelty() { return novelty_; }
  // Has the outcome name an object that several actors use, drawn by how often they do.
  void draw_focus(std::uint64_t seed) { focus_seed_ = seed | 1; }
  void limit_steps(std::uint32_t most) { most_steps_ = most; }
  // Has an actor that only computes, with no step, reach the limit on steps much sooner.
  void be_brief() { computing_turns_left_ = 200; }
  [[nodiscard]] const Conditions& conditions() const { return outcome_.schedule.conditions; }

  [[nodiscard]] ActorId current() const { return current_; }
  [[nodiscard]] int thread_of(ActorId actor) const { return actors_[actor].thread; }
  [[nodiscard]] std::string name() const { return thread_name(thread_of(current_)); }
  [[nodiscard]] VirtualTime now() const { return guide_ != nullptr ? model_.knowledge(current_).time : now_; }
  // How much of the time so far some thread has run for.
  [[nodiscard]] VirtualTime cpu_time() const { return now() - idle_until_; }
  // A step, before which time may leap as if the actor had been preempted.
  VirtualTime read_clock();

  // Where the current actor is. Instrumentation has told of its callers only if `pc` is in instrumented code.
  void stand_at(std::uintptr_t pc, bool instrumented) { here_ = {pc, instrumented}; }
  [[nodiscard]] std::uintptr_t pc() const { return here_.pc; }
  // After that: all of the actor's own state lies from here to the end of its stack. Null if that is not known.
  void set_registers(const std::byte* saved) { here_.registers = saved; }
  [[nodiscard]] const std::byte* registers() const { return here_.registers; }
  [[nodiscard]] const std::byte* stack_end() const { return actors_[current_].stack_end; }
  [[nodiscard]] bool is_on_own_stack(const void* address) const { return actors_[current_].has_on_stack(address); }
  [[nodiscard]] bool is_in_instrumented_code() const { return here_.instrumented; }
  [[nodiscard]] Object object_at(const void* address);
  [[nodiscard]] Detail detail() const { return detail_; }
  void enter_function(std::uintptr_t return_pc) { frame_ = calls_.child(frame_, return_pc); }
  void leave_function() { frame_ = outcome_.trace.frames[frame_].caller; }
  void set_stack_end(const void* end) { actors_[current_].stack_end = static_cast<const std::byte*>(end); }

  Site site() {
    const bool unwinds = detail_ == Detail::steps && !here_.instrumented;
    return {here_.pc, unwinds ? calls_.unwind(here_.pc, frame_) : frame_,
            static_cast<std::uint32_t>(outcome_.trace.steps.size()), actors_[current_].thread};
  }
  Evidence evidence(const Step& step, const Site& site, std::string role);
  Evidence evidence(const Step& step, std::string role) { return evidence(step, site(), std::move(role)); }

  // Lets the scheduler run others first.
  void pause(bool yielding = false);
  // The same before a step on this object.
  void pause_at(const void* object) {
    next_objects_[current_] = object;
    if (focus_seed_ != 0 && !is_alone()) uses_.emplace_back(object, current_);
    pause();
    next_objects_[current_] = nullptr;
  }
  // Tells a further choice from the one before it.
  void next_turn() { ++actors_[current_].turns; }
  unsigned choose(Choice choice, unsigned alternatives);
  // `progress` is whether the step changed or learnt anything.
  void did(const Step& step, bool progress);
  // Called for plain accesses, so that a loop of nothing else still lets others run.
  void spend() {
    if (++plain_accesses_ <= plain_accesses_per_turn) return;
    --computing_turns_left_ == 0 ? end(Ending::out_of_steps) : yield();
  }
  void accessed(const void* address, std::size_t size, bool writes) {
    if (!polling_.is_watching()) return;
    polling_.note_access(here_.pc, address, size, writes && actors_[current_].has_on_stack(address));
  }
  void yield();
  void sleep(VirtualTime deadline);
  // The current actor yields before its next step.
  void give_way_next() { actors_[current_].gives_way = true; }

  // Takes the step `wait` and sleeps until a `wake` of its address. False if the deadline came first. `holders` are
  // those that have what it waits for.
  bool block(const Step& wait, VirtualTime deadline, const std::vector<ActorId>* holders = nullptr);
  // Wakes up to `count` of those that are blocked on `address`, and returns how many.
  unsigned wake(const void* address, unsigned count = max_actors);
  // As `wake`, for a signal that is lost if nobody is waiting.
  unsigned notify(const void* address, unsigned count) { return note_notification(address, wake(address, count)); }
  unsigned note_notification(const void* address, unsigned woken);
  void wake_actor(ActorId actor, const void* address);

  // Lets `actor` run, after all that the current one has done. Threads of one `kind` run the same function.
  void start(ActorId actor, int thread, std::uintptr_t kind = 0);
  // The current actor has waited for the end of `actor`.
  void joined(ActorId actor);
  // Whether all that any actor has done happens before whatever the current one does next.
  [[nodiscard]] bool is_alone() const { return unjoined_ == 0; }
  [[nodiscard]] bool others_can_run() const { return runnable_.has_other_than(current_); }
  [[nodiscard]] unsigned living_actors() const { return runnable_.size() + blocked_.size(); }
  [[nodiscard]] bool is_living(ActorId actor) const { return runnable_.has(actor) || blocked_.has(actor); }
  [[nodiscard]] ActorId used_actors() const { return static_cast<ActorId>(used_actors_); }
  // Wakes those that wait on `awaited`. It returns only if the actor is started again, as another thread.
  void exit_actor(const void* awaited);

  // In an exhaustive search, while there are several actors. What one does alone needs no events.
  [[nodiscard]] Guide* guide() const { return is_alone() ? nullptr : guide_; }
  [[nodiscard]] bool is_guided() const { return guide_ != nullptr; }
  // For the guide. `pass_to` returns when the current actor runs again, or at once and false if `next` is that one.
  bool pass_to(ActorId next);
  [[nodiscard]] const ActorSet& runnable() const { return runnable_; }
  [[nodiscard]] std::optional<ActorId> first_to_time_out() const;
  // Ends the actor's wait, if that has a deadline.
  void time_out(ActorId actor);
  [[noreturn]] void fail_at_standstill();

  // From now on, and for good, it decides who runs.
  void simulate(Simulation& simulation) { simulation_ = &simulation; }
  [[nodiscard]] Simulation* simulation() const { return simulation_; }
  // For that: the current actor has run for so long since its last turn began. Returns at its next.
  void take_turn(VirtualTime used);

  [[noreturn]] void end(Ending ending, Fault fault = {});
  [[noreturn]] void fail(Fault fault) { end(Ending::failed, std::move(fault)); }
  // Ends with the reason why the code cannot be explored, and the stack that led there.
  [[noreturn]] void refuse(std::string reason);
  // Fails with the place where the current actor stands as the evidence.
  [[noreturn]] void fail_here(std::string kind, std::string message, int signal = 0);

  // Those that may be suspended from now on. One that is, and is not among them, goes on. Others have made progress.
  void allow_suspension(const ActorSet& actors);
  // Around the initialiser of a static, for which others rightly wait.
  void count_initialisers(int change) { initialisers_ += change; }

  // Whether a handler of SIGALRM is due, which never runs here.
  void await_alarm(bool awaits) { awaits_alarm_ = awaits; }

  // Makes a failure stop in the debugger, on the stack that found it.
  void trap_on_failure() { trap_ = true; }

 private:
  static constexpr std::uint32_t spin_length = 16;
  static constexpr std::uint32_t plain_accesses_per_turn = 20'000;

  struct Actor {
    int thread = main_thread;
    std::uint32_t turns = 0;
    std::uint32_t idle_steps = 0;
    std::uint32_t turn_of_time_out = 0;
    bool timed_out = false;
    bool has_written = false;
    bool gives_way = false;
    VirtualTime waiting_since = 0;  // its last progress, other than with a lock
    VirtualTime deadline = no_deadline;
    Step last_step{};
    Site last_site;
    const std::vector<ActorId>* holders = nullptr;
    const std::byte* stack_end = nullptr;

    [[nodiscard]] bool has_on_stack(const void* address) const {
      return address < stack_end && address >= stack_end - (stack_size - 4096);
    }
  };

  struct Place {
    std::uintptr_t pc = 0;
    bool instrumented = false;
    const std::byte* registers = nullptr;
  };

  struct Turn {
    auto operator<=>(const Turn&) const = default;

    VirtualTime time;
    std::uint64_t number;
    ActorId actor;
  };

  TracedStep trace(const Step& step, const Site& site) { return {step, site, object_at(step.address), is_alone()}; }
  void queue_turn(ActorId actor, VirtualTime time);
  void end_due_waits();
  void check_limits();
  void report_focus();
  void consider_suspension();
  bool must_give_way(bool yielding);
  void note_wait(VirtualTime end);
  void skip(VirtualTime time);
  [[nodiscard]] bool is_stalled() const;
  void pass_time();
  void advance_to(VirtualTime time);
  ActorId pick(bool yielding);
  void unblock(ActorId actor);
  [[nodiscard]] std::vector<ActorId> blocked_by_blame() const;
  [[noreturn]] void fail_deadlocked();
  [[noreturn]] void fail_livelocked();
  [[noreturn]] void fail_not_lock_free();
  [[noreturn]] void fail_stuck(Fault fault);
  [[nodiscard]] Evidence describe_wait(ActorId actor);

  MemoryModel& model_;
  Heap& heap_;
  Carriers* carriers_ = nullptr;
  Scheduler* scheduler_ = nullptr;
  Guide* guide_ = nullptr;
  Simulation* simulation_ = nullptr;
  std::vector<Turn> turns_;  // a heap of the other actors that can run in it
  std::uint64_t queued_turns_ = 0;
  VirtualTime next_deadline_ = no_deadline;  // or earlier
  Scale scale_ = Scale::calls;
  Detail detail_ = Detail::none;
  Outcome outcome_;
  Novelty novelty_{outcome_};
  std::uint64_t focus_seed_ = 0;
  std::vector<std::pair<const void*, ActorId>> uses_;
  std::uint64_t computing_turns_left_ = 0;
  CallTree calls_{outcome_.trace.frames};
  std::array<Actor, max_actors> actors_;
  std::array<std::uintptr_t, max_actors> kinds_{};
  std::array<const void*, max_actors> next_objects_{};
  std::size_t used_actors_ = max_actors;
  ActorId current_ = main_actor;
  Place here_;
  std::uint32_t frame_ = 0;
  ActorSet runnable_;
  ActorSet blocked_;
  ActorSet timed_;
  ActorSet suspendable_;
  std::optional<ActorId> suspended_;
  Site suspended_at_;
  std::uint32_t last_return_ = 0;  // the step of the suspension, or of a call's beginning or end since
  int initialisers_ = 0;
  Polling polling_;
  unsigned unjoined_ = 0;
  std::vector<std::pair<Step, Site>> notifications_;  // the latest of each address
  VirtualTime now_ = 0;
  VirtualTime idle_until_ = 0;  // if all the time in which no thread ran had come first
  VirtualTime skippable_ = 0;
  std::uint32_t most_steps_ = UINT32_MAX;
  std::uint32_t useful_steps_ = 0;
  std::uint32_t idle_steps_ = 0;     // since any actor made progress
  std::uint32_t run_length_ = 0;     // turns since the last switch
  std::uint32_t stretch_start_ = 0;  // the step of the last switch, yield or end of a time slice
  std::uint32_t slices_to_ignore_ = 0;
  std::uint32_t yields_to_ignore_ = 0;
  std::uint32_t plain_accesses_ = 0;
  bool awaits_alarm_ = false;
  bool ended_ = false;
  bool trap_ = false;
};

}  // namespace stressprim::explore
