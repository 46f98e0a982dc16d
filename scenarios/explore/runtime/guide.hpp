// Takes the place of a scheduler in an exhaustive search. It runs the actors so that they make the events of a script,
// then lets them go on in the default way, and keeps the graph of it all.
//
// The events may run in any order that respects their causes, so no actor may learn of another except through them.
// Hence locks, queues of waiters and the like are locations too, and each actor has its own clock and part of the heap.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <unordered_map>

#include <stressprim/scenarios/explore/graph/consistency.hpp>
#include <stressprim/scenarios/explore/runtime/execution.hpp>
#include <stressprim/scenarios/explore/runtime/loops.hpp>

namespace stressprim::explore {

// A read that is no atomic of the code's own.
inline Event operation(Update update, Word operand, std::memory_order order, Word expected = 0) {
  return {.operand = operand, .expected = expected, .order_if_written = order, .kind = Event::read, .update = update};
}

class Guide {
 public:
  // An object may have a location for each.
  enum Role : std::uintptr_t { state, waiters, kernel_lock, racy_word };

  Guide(Execution& execution, MemoryModel& model) : execution_(execution), model_(model) {}

  // The script must last as long as the execution.
  void begin(const Script& script);
  // Puts the events into the outcome.
  void report() const;
  [[nodiscard]] const Graph& graph() const { return graph_; }

  // Before each read, write, fence or choice: waits for the actor's turn. Within an echo it gives the event that is
  // repeated instead, and the caller must do no more.
  std::optional<Event> arrive(const Event& request, const void* address);
  // After that: adds a write, or a read with whatever it writes. `location` is that of the object, which now holds
  // `latest`; 0 if it has none yet.
  Event access(Event request, std::uint32_t& location, Word latest);
  // Both, for an object that is no atomic. `actual` gives its state, if it has one outside the graph.
  Event operate(const void* object, Role role, const Event& request, const std::function<Word()>& actual = {});
  // A lock that makes the events of a system call one step.
  void lock_in_kernel(const void* object);
  void unlock_in_kernel(const void* object) {
    operate(object, kernel_lock, {.order = std::memory_order_release, .kind = Event::write});
  }
  // How many writes come after the one that the last access read or made.
  [[nodiscard]] std::uint32_t age() const { return age_; }
  // Has the last access acquire and release as an atomic does, for the detection of races.
  void synchronise();

  void fence(std::memory_order order);
  unsigned choose(Choice choice, unsigned alternatives);
  Stamp mark(Event::Kind kind = Event::mark, std::uint32_t tag = 0);
  void follow(Stamp other, bool learns);
  [[nodiscard]] Stamp last_event(ActorId actor) const { return graph_.last_of(actor); }

  // `actor` will begin after all that the current one has done.
  void admit(ActorId actor);
  void start_actor();

  // The widest atomic that has been seen to overlap this one, or itself.
  [[nodiscard]] WideLocation widen(const void* address, std::size_t size) const;
  [[noreturn]] void start_again_with(WideLocation wide);

  [[nodiscard]] bool is_on_own_stack(const void* address) const;
  // The actor has changed something that is neither an event nor in its own registers and stack.
  void note_change(const void* address) { self().loops.leave_trace(reinterpret_cast<std::uintptr_t>(address)); }
  VirtualTime read_clock();
  void sleep(VirtualTime deadline);
  // Whether a wait until then may end while others could still run.
  [[nodiscard]] bool is_short(VirtualTime deadline) const { return deadline - execution_.now() <= common_delay; }
  void note_timed_wait(VirtualTime deadline) {
    if (deadline != after_all && !is_short(deadline)) execution_.outcome().limits |= Limit::long_wait;
  }
  // The last access was the kernel's comparison, and the actor sleeps on it; or has woken.
  void note_futex(bool sleeps) { self().futex_read = sleeps ? last_access_ : no_event; }
  void note_time_out(VirtualTime deadline);
  // Waits until nobody else can go on.
  void outlast_all() { execution_.block({Action::join}, after_all); }
  // A program has exited. What its other threads can still do might have come first.
  [[noreturn]] void exit_last();

  // Who runs next, where the current actor cannot go on or has yielded.
  ActorId pick(bool yielding);

 private:
  static constexpr VirtualTime after_all = no_deadline - 1;

  struct Echo {
    std::uint32_t period = 0;  // none if 0
    std::uint32_t steps = 0;
    VirtualTime began = 0;
    std::uintptr_t pc = 0;
    bool is_scripted = false;
    bool has_waited = false;
  };

  struct Actor {
    Loops loops;
    Echo echo;
    Stamp origin = no_event;
    Stamp futex_read = no_event;
    std::uint32_t next_cue = no_event;
    std::uint32_t cues_left = 0;
    std::uint32_t clock_reads = 0;  // since it last changed anything
  };

  Actor& self() { return actors_[execution_.current()]; }
  [[nodiscard]] std::uint32_t next_index() const;
  void await_turn();
  const Cue* cue_for(Event::Kind kind);
  void leave_script();
  Stamp add(Event event, std::uint32_t earlier_writes = Graph::last_place);
  Stamp add_in_turn(const Event& event);
  Stamp add_read(Event request);
  Stamp add_write(const Event& write);
  bool try_add(const Event& event, std::uint32_t place);

  void look_for_loop(const Loops::Step& now);
  std::optional<Event> repeat(const Loops::Step& now);
  void end_echo();
  void spin(std::uint32_t first_index, VirtualTime deadline);

  [[nodiscard]] bool is_pointless(ActorId actor) const;
  [[nodiscard]] bool sleeps_past_store(Stamp read);
  ActorId end_standstill();

  Execution& execution_;
  MemoryModel& model_;
  const Script* script_ = nullptr;
  std::span<const Cue> cues_;                  // those that still apply; the stamp of an event is the number of its cue
  std::vector<std::uint32_t> following_cues_;  // of the same actor
  Graph graph_;
  SeqCstOrder seq_cst_;
  std::vector<Knowledge> released_;  // by stamp
  std::unordered_map<std::uintptr_t, std::uint32_t> objects_;
  std::array<Actor, most_guided_actors> actors_;
  std::vector<ActorId> stopped_;  // that are or were in a vain attempt to go on
  Stamp last_access_ = no_event;
  std::uint32_t age_ = 0;
  std::uint32_t yields_ = 0;  // since the last event
  bool has_exited_ = false;
};

}  // namespace stressprim::explore
