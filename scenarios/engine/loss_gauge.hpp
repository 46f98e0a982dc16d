// Tells the time that was taken from a worker from the time that it spent, or slept, by itself.
#pragma once

#include <span>

#include <stressprim/scenarios/engine/clock.hpp>
#include <stressprim/scenarios/engine/spans.hpp>

namespace stressprim::engine {

// The share of its time that a worker may lose and still count as undisturbed.
inline constexpr double tolerated_loss = 0.05;

// Time in which a worker was ready to run and did not.
struct Loss {
  Nanoseconds queued = 0;  // another process, or another worker, had its CPU
  Nanoseconds stolen = 0;  // the host had stopped its CPU

  [[nodiscard]] Nanoseconds total() const { return queued + stolen; }
  Loss& operator+=(const Loss& more) {
    queued += more.queued;
    stolen += more.stolen;
    return *this;
  }
};

// Of one worker, which makes every call.
class LossGauge {
 public:
  struct Reading {
    Span span;  // since the last reading
    Loss loss;  // none if it is tolerable
  };

  // Takes some microseconds, so it comes before the measured time.
  LossGauge(const Clock& clock, std::span<const pthread_t> workers);

  // `origin` is when the worker should have started, so that being late is a loss.
  void start(Nanoseconds origin);

  // One system call, unless the worker has been off its CPU.
  Reading read(Nanoseconds now);

 private:
  struct Waits {
    ThreadUsage usage;
    std::optional<Nanoseconds> queued;
  };

  [[nodiscard]] Waits read_waits() const { return {clock_.thread_usage(), clock_.thread_queued_time()}; }
  Loss explain(Nanoseconds elapsed, Nanoseconds off_cpu, const Waits& waits);

  const Clock& clock_;
  std::span<const pthread_t> workers_;
  Nanoseconds time_ = 0;
  Nanoseconds cpu_time_ = 0;
  Nanoseconds helper_cpu_time_;
  Waits waits_;
};

}  // namespace stressprim::engine
