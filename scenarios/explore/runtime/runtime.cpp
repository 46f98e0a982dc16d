#include <chrono>
#include <csetjmp>
#include <exception>
#include <mutex>
#include <thread>

#include <cxxabi.h>
#include <pthread.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/runtime/runtime.hpp>
#include <stressprim/scenarios/symbols/loaded_file.hpp>

// What pthread_cleanup_push calls in C.
extern "C" void __pthread_register_cancel(__pthread_unwind_buf_t* buffer);
extern "C" void* __libc_stack_end;

namespace stressprim::explore {
namespace {

// The Itanium ABI's record of a thread's exceptions.
struct ExceptionGlobals {
  void* caught;
  unsigned uncaught;
};

// An actor that was dropped may have been throwing or catching.
void forget_exceptions() { *reinterpret_cast<ExceptionGlobals*>(abi::__cxa_get_globals()) = {}; }

// The real pthread_exit unwinds the stack as far as the outermost clean-up handler, which is this one.
[[gnu::noinline]] void run_routine(Runtime& runtime, Threads::Thread& thread) {
  __pthread_unwind_buf_t handler;
  if (__sigsetjmp(reinterpret_cast<__jmp_buf_tag*>(handler.__cancel_jmp_buf), 0) == 0) {
    __pthread_register_cancel(&handler);
    std::fesetenv(&thread.floating_point);
    observer = &runtime;
    thread.result = thread.routine(thread.argument);
  }
  observer = nullptr;
}

}  // namespace

Runtime& Runtime::instance() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

void Runtime::load(const std::string& file, const std::function<void()>& open) {
  file_ = file;
  execution.novelty().use(*reinterpret_cast<Coverage*>(reserve_memory(coverage_area, sizeof(Coverage))));
  loader = this;
  try {
    open();
  } catch (...) {
    loader = nullptr;
    throw;
  }
  loader = nullptr;
  if (!instrumented_) {
    throw engine::Unsupported(file + " was not compiled with -fsanitize=thread, so nothing in it can be seen");
  }
  if (!refusal_.empty()) throw engine::Unsupported("when it is loaded, " + refusal_);
  heap.mark_loaded();
  thread_exit.forget(main_actor);
  save(loaded_);
  memory.save(image_);
}

void Runtime::refuse_instruction(std::uintptr_t pc, std::string reason) {
  constexpr std::byte illegal_opcode{0x06};  // on x86-64
  Image::patch_code(pc, illegal_opcode);
  refused_instructions_[pc] = std::move(reason);
}

void Runtime::choose_carriers(Switching switching) {
  carriers_ = switching == Switching::fastest ? fiber_carriers(act) : nullptr;
  if (carriers_ == nullptr) carriers_ = &thread_carriers(act);
  catch_crashes();
}

void Runtime::drive(const std::function<void()>& driver, const std::function<void(bool)>& watch, Switching switching) {
  choose_carriers(switching);
  std::exception_ptr thrown;
  std::timed_mutex driving;
  Semaphore started;
  std::thread thread([&] {
    const std::lock_guard lock(driving);
    started.open();
    try {
      give_signal_stack();
      carriers_->reserve(main_actor + 1);
      driver();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  started.await();
  try {
    for (std::uint64_t seen = schedules_; !driving.try_lock_for(std::chrono::milliseconds(50));) {
      watch(std::exchange(seen, schedules_.load()) != schedules_);
    }
  } catch (...) {
    thread.detach();  // it is stuck, and the process ends as soon as it has said so
    throw;
  }
  driving.unlock();
  thread.join();
  if (thrown) std::rethrow_exception(thrown);
}

void Runtime::follow_plan() {
  const Plan& plan = *plan_;
  follows_plan_ = true;
  execution.novelty().begin(plan.state_salt);
  execution.limit_steps(plan.most_steps);
  if (plan.wants_focus) execution.draw_focus(plan.seed);
  if (plan.schedule.conditions.guided) guide.begin(plan.schedule.script);
  execution.follow(*scheduler_, plan.schedule.conditions, plan.schedule.conditions.guided ? &guide : nullptr);
  if (plan.schedule.conditions.racy_places.empty()) return;
  std::vector<symbols::LoadedFile> files;
  if (runs_program_)
    files = symbols::loaded_files();
  else
    files.emplace_back().base = image_.base();
  std::vector<std::uintptr_t> pcs;
  for (const std::uint64_t place : plan.schedule.conditions.racy_places) {
    const std::uint64_t file = place >> place_offset_bits;
    if (file < files.size()) pcs.push_back(files[file].base + (place - (file << place_offset_bits)));
  }
  memory.switch_at(std::move(pcs));
}

void Runtime::save(State& state) {
  image_.save(state.statics);
  heap.save(state.heap);
  state.thread_exit = thread_exit;
  state.entropy = entropy;
}

Outcome& Runtime::run(Trial& trial, const Plan& plan, Scheduler& scheduler) {
  const bool is_settled = plan.schedule.conditions.settled;
  resumes_ = is_settled && plan.detail != Detail::steps && !plan.wants_thresholds && saved_trial_ == &trial &&
             after_set_up_.is_warm == plan.schedule.conditions.warm && trial.restore_set_up();
  const State& state = resumes_ ? after_set_up_ : loaded_;
  image_.restore(state.statics);
  heap.restore(state.heap);
  thread_exit = state.thread_exit;
  entropy = state.entropy;
  model.reset();
  memory.reset();
  locks.reset();
  threads.reset(trial.threads(), max_threads);
  execution.reset(*carriers_, Execution::Scale::calls, plan.detail);
  plan_ = &plan;
  scheduler_ = &scheduler;
  follows_plan_ = false;
  static const std::unique_ptr<Scheduler> plain = make_scheduler({});
  is_settled ? execution.follow(*plain, {.settled = true}) : follow_plan();
  if (plan.wants_thresholds) execution.be_brief();
  actors_.assign(main_actor + 1, {});
  foreign_blocks = 0;
  trial_ = &trial;
  carriers_->run();
  trial_ = nullptr;
  schedules_.fetch_add(1, std::memory_order_relaxed);
  return execution.outcome();
}

Outcome& Runtime::simulate(const SimulationPlan& plan, const std::function<void()>& body) {
  const std::unique_ptr<Scheduler> plain = make_scheduler({});
  image_.hold_all();
  model.reset();
  threads.reset(0, 1);
  actors_.resize(main_actor + 1);
  execution.reset(*carriers_, Execution::Scale::program, Detail::stacks);
  execution.follow(*plain, {});
  follows_plan_ = true;
  simulate_program(plan);
  simulated_body_ = &body;
  carriers_->run();
  return execution.outcome();
}

void Runtime::adopt_program(void (*driver)(), Detail detail, Coverage& coverage) {
  runs_program_ = true;
  execution.novelty().use(coverage);
  image_.take_all();
  memory.save(image_);
  model.reset();
  threads.reset(0, 1);
  actors_.resize(main_actor + 1);
  choose_carriers(Switching::fastest);
  give_signal_stack();
  carriers_->adopt(driver);
  execution.reset(*carriers_, Execution::Scale::program, detail);
  execution.set_stack_end(__libc_stack_end);
  observer = this;
}

Outcome& Runtime::resume(const Plan& plan) {
  const std::unique_ptr<Scheduler> scheduler = make_scheduler(plan);
  plan_ = &plan;
  scheduler_ = scheduler.get();
  follow_plan();
  carriers_->run();
  return execution.outcome();
}

Threads::Handle Runtime::start_thread(const Threads::Thread& thread, std::uintptr_t kind) {
  // Or shared_ptr would count without atomics until a carrier is made.
  __libc_single_threaded = 0;
  if (execution.is_starting()) carriers_->suspend(main_actor);
  if (!follows_plan_) follow_plan();
  before_threads();
  if (execution.is_guided() && execution.is_alone()) guide.mark();
  return threads.start(thread, kind);
}

// A graph begins with the values that the main actor has left.
void Runtime::before_threads() {
  if (execution.is_guided() && execution.is_alone()) memory.forget_accesses();
}

pid_t Runtime::thread_id() {
  return runs_program_ && execution.current() == main_actor ? ::getpid() : static_cast<pid_t>(threads.self());
}

void Runtime::act(ActorId actor) {
  Runtime& self = instance();
  if (self.actors_.size() <= actor) self.actors_.resize(actor + 1U);
  // In a simulation, storage that a library gets on first use must come from the thread's own heap.
  for (bool is_fresh = self.execution.simulation() != nullptr;; is_fresh = false) {
    observer = nullptr;
    forget_exceptions();
    if (self.runs_program_) self.image_.take_all();
    self.actors_[actor] = {is_fresh ? Bytes() : self.image_.reset_thread_locals()};
    const bool is_warm = self.execution.conditions().warm && self.trial_ != nullptr && actor < self.trial_->threads();
    if (is_warm) self.restore_thread_locals();
    if (actor != main_actor && !is_warm) self.thread_exit.forget(actor);
    self.execution.set_stack_end(__builtin_frame_address(0));
    try {
      self.play(actor);
    } catch (const engine::Violation& violation) {
      self.execution.fail_here("invariant", violation.what());
    } catch (...) {
      observer = nullptr;
      self.execution.fail({"exception",
                           self.execution.name() + " let an exception out: " + describe_current_exception(),
                           {self.last_throw()},
                           SIGABRT});
    }
  }
}

void Runtime::play(ActorId actor) {
  if (actor != main_actor && execution.is_guided()) guide.start_actor();
  if (threads.current().routine != nullptr) {
    run_routine(*this, threads.current());
    return end_thread();
  }
  if (actor == main_actor) return play_main();
  if (!follows_plan_) {
    {
      const ObserverScope observed(this);
      trial_->warm_up(actor);
    }
    save_thread_locals();
    return execution.exit_actor(this);
  }
  {
    const ObserverScope observed(this);
    trial_->run(actor);
  }
  if (execution.conditions().early_teardown) {
    locks.release_unseen(&calling_threads_);
    if (--calling_threads_ == 0) execution.wake(&calling_threads_);
    execution.yield();
  }
  run_destructors();
  if (execution.is_guided()) guide.mark();
  execution.exit_actor(--running_threads_ == 0 || execution.is_guided() ? this : nullptr);
}

void Runtime::save_thread_locals() {
  const Bytes own = actors_[execution.current()].thread_locals;
  after_set_up_.thread_locals[execution.current()].assign(own.begin(), own.end());
}

void Runtime::restore_thread_locals() {
  std::ranges::copy(after_set_up_.thread_locals[execution.current()],
                    actors_[execution.current()].thread_locals.begin());
}

// The threads seem to end, and are started again with the thread-locals that they had.
void Runtime::warm_up_threads() {
  saved_trial_ = nullptr;
  for (ActorId thread = 0; thread != trial_->threads(); ++thread) {
    execution.start(thread, thread);
    execution.block({Action::join, this}, no_deadline);
    execution.joined(thread);
  }
}

// A settled schedule begins afresh after this, so it is the same whether or not the state was put back.
void Runtime::set_up() {
  const bool is_warm = plan_->schedule.conditions.warm;
  if (resumes_) {
    restore_thread_locals();
  } else {
    const ObserverScope observed(this);
    trial_->set_up();
  }
  if (follows_plan_) return before_threads();
  if (is_warm && !resumes_) warm_up_threads();
  const VirtualTime now = resumes_ ? after_set_up_.now : execution.now();
  if (!resumes_ && foreign_blocks == 0 && !locks.is_any_held() && memory.is_as_saved()) {
    save(after_set_up_);
    save_thread_locals();
    after_set_up_.is_warm = is_warm;
    after_set_up_.now = now;
    saved_trial_ = trial_;
    trial_->save_set_up();
  }
  execution.begin_afresh(now);
  memory.forget_accesses();
  follow_plan();
}

void Runtime::await_threads() {
  if (!execution.is_guided() && running_threads_ != 0) execution.block({Action::join, this}, no_deadline);
  for (ActorId thread = 0; thread != trial_->threads(); ++thread) {
    while (execution.is_guided() && execution.is_living(thread)) execution.block({Action::join, this}, no_deadline);
    execution.joined(thread);
  }
}

void Runtime::play_main() {
  if (simulated_body_ != nullptr) {
    {
      const ObserverScope observed(this);
      (*simulated_body_)();
    }
    execution.end(Ending::completed);
  }
  set_up();
  calling_threads_ = running_threads_ = trial_->threads();
  if (execution.is_guided()) guide.mark();
  for (ActorId thread = 0; thread != trial_->threads(); ++thread) execution.start(thread, thread);
  const bool is_early = execution.conditions().early_teardown;
  if (is_early) {
    if (calling_threads_ != 0) execution.block({Action::join, &calling_threads_}, no_deadline);
    locks.acquire_unseen(&calling_threads_);
  } else {
    await_threads();
  }
  {
    const ObserverScope observed(this);
    trial_->tear_down();
  }
  if (is_early) await_threads();
  run_destructors();

  // A thread that was detached may still have things to free. Whatever one that goes on living holds is no leak.
  constexpr int most_turns = 1000;
  if (execution.guide() != nullptr) guide.outlast_all();
  for (int turn = 0; turn < most_turns && execution.others_can_run(); ++turn) execution.yield();
  if (execution.living_actors() == 1) check_leaks();
  execution.end(Ending::completed);
}

void Runtime::run_destructors() {
  while (const auto call = thread_exit.next(execution.current())) {
    const ObserverScope observed(this);
    call->destructor(call->object);
  }
}

void Runtime::end_thread() {
  run_destructors();
  threads.end();
}

void Runtime::end_program(int status) {
  execution.pause();
  if (status == 0 && execution.guide() != nullptr) guide.exit_last();
  if (status == 0) execution.end(Ending::completed);
  // As the parent of a real process would see it.
  constexpr int status_bits = 0xff;
  execution.fail(
      {"exit", "the program exited with status " + std::to_string(status & status_bits), {}, -(status & status_bits)});
}

void Runtime::check_leaks() {
  std::vector<Bytes> roots = image_.statics();
  for (ActorId actor = 0; actor != actors_.size(); ++actor) {
    roots.push_back(actors_[actor].thread_locals);
    roots.push_back(thread_exit.values(actor));
  }
  memory.check_leaks(image_, std::move(roots));
}

void Runtime::begin_call(std::uint64_t tag) {
  if (execution.guide() != nullptr) guide.mark(Event::call, static_cast<std::uint32_t>(tag));
  if (execution.conditions().fence_calls) model.observe_calls(execution.current());
  execution.did({.action = Action::call, .value = tag}, true);
}

void Runtime::end_call(std::uint64_t tag) {
  if (execution.guide() != nullptr) guide.mark(Event::call_return, static_cast<std::uint32_t>(tag));
  model.publish_call(execution.current());
  execution.did({.action = Action::call_return, .value = tag}, true);
}

}  // namespace stressprim::explore
