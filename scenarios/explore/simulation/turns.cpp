// Whose turn it is in a simulation: that of the core whose clock is furthest behind.
#include <algorithm>

#include <stressprim/scenarios/explore/runtime/execution.hpp>

namespace stressprim::explore {

void Execution::queue_turn(ActorId actor, VirtualTime time) {
  turns_.push_back({time, ++queued_turns_, actor});
  std::push_heap(turns_.begin(), turns_.end(), std::greater());
}

void Execution::end_due_waits() {
  while (next_deadline_ != no_deadline && (turns_.empty() || next_deadline_ <= turns_.front().time)) {
    if (turns_.empty()) idle_until_ += std::max<VirtualTime>(next_deadline_ - now_, 0);
    advance_to(next_deadline_);
    next_deadline_ = timed_.empty() ? no_deadline : actors_[*first_to_time_out()].deadline;
  }
}

void Execution::take_turn(VirtualTime used) {
  const VirtualTime due = now_ + used;
  if (timed_.has(current_)) next_deadline_ = std::min(next_deadline_, actors_[current_].deadline);
  if (runnable_.has(current_)) {
    if (due < next_deadline_ && (turns_.empty() || due < turns_.front().time)) {
      now_ = due;
      return;
    }
    queue_turn(current_, due);
  }
  end_due_waits();
  if (turns_.empty()) fail_deadlocked();
  std::pop_heap(turns_.begin(), turns_.end(), std::greater());
  const Turn next = turns_.back();
  turns_.pop_back();
  now_ = std::max(now_, next.time);
  pass_to(next.actor);
}

}  // namespace stressprim::explore
