// Decides whether a pass measured its implementation or a busy machine.
#pragma once

#include <deque>

#include <stressprim/scenarios/engine/pass.hpp>
#include <stressprim/scenarios/engine/worker_meter.hpp>

namespace stressprim::engine {

class PassAuditor {
 public:
  // Made just before the workers start, once they have enrolled.
  explicit PassAuditor(const Window& window);

  // After they have stopped. `result` is of the whole pass, and lacks the latencies that the logs of pieces took. It is
  // narrowed to the undisturbed part, or else given a doubt.
  void review(std::deque<WorkerMeter>& meters, PassResult& result) const;

 private:
  void review_pieces(std::deque<WorkerMeter>& meters, PassResult& result) const;
  void review_shared_cpus(const std::deque<WorkerMeter>& meters, bool stolen, PassResult& result) const;

  const Window& window_;
  StealTimes steal_before_;
  Nanoseconds helper_cpu_time_before_;
};

}  // namespace stressprim::engine
