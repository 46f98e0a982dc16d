#include <algorithm>
#include <utility>

#include <stressprim/scenarios/engine/loss_gauge.hpp>

namespace stressprim::engine {
namespace {

// The kernel's own brief jobs stay below this.
constexpr Nanoseconds least_queueing = 100'000;
// Some kernels also leave interrupts out of a thread's CPU time, and an implementation may cause those itself.
constexpr Nanoseconds least_steal = 250'000;
// A thread that wakes is queued for a moment even on an idle CPU. That is part of the price of sleeping.
constexpr Nanoseconds wake_up_time = 20'000;

bool tolerable(Nanoseconds lost, Nanoseconds least, Nanoseconds elapsed) {
  return lost <= least || static_cast<double>(lost) <= tolerated_loss * static_cast<double>(elapsed);
}

}  // namespace

LossGauge::LossGauge(const Clock& clock, std::span<const pthread_t> workers)
    : clock_(clock), workers_(workers), helper_cpu_time_(clock.helper_cpu_time(workers)), waits_(read_waits()) {}

void LossGauge::start(Nanoseconds origin) {
  time_ = origin;
  cpu_time_ = clock_.thread_cpu_time();
}

LossGauge::Reading LossGauge::read(Nanoseconds now) {
  Nanoseconds cpu_time = clock_.thread_cpu_time();
  Loss loss;
  if (!tolerable(now - time_ - (cpu_time - cpu_time_), least_queueing, now - time_)) {
    // Asking for its CPU time is where a thread is most often preempted. In this order, a preemption is either in all
    // three figures or in none.
    const Waits waits = read_waits();
    now = clock_.now();
    cpu_time = clock_.thread_cpu_time();
    loss = explain(now - time_, std::max<Nanoseconds>(now - time_ - (cpu_time - cpu_time_), 0), waits);
    waits_ = waits;
  }
  cpu_time_ = cpu_time;
  return {{std::exchange(time_, now), now}, loss};
}

Loss LossGauge::explain(Nanoseconds elapsed, Nanoseconds off_cpu, const Waits& waits) {
  const auto sleeps = static_cast<Nanoseconds>(waits.usage.voluntary_switches - waits_.usage.voluntary_switches);
  const bool preempted = waits.usage.involuntary_switches != waits_.usage.involuntary_switches;
  Nanoseconds queued = sleeps == 0 && preempted ? off_cpu : 0;
  if (waits.queued && waits_.queued) queued = std::min(*waits.queued - *waits_.queued, off_cpu);

  Loss loss;
  // A thread that neither ran, slept nor queued was on a CPU that the host had stopped.
  if (sleeps == 0 && !tolerable(off_cpu - queued, least_steal, elapsed)) loss.stolen = off_cpu - queued;
  const Nanoseconds waking = std::min(sleeps * wake_up_time, elapsed - queued);
  if (tolerable(queued - waking, least_queueing, elapsed)) return loss;

  const Nanoseconds helper_cpu_time = clock_.helper_cpu_time(workers_);
  queued -= std::max<Nanoseconds>(helper_cpu_time - std::exchange(helper_cpu_time_, helper_cpu_time), 0);
  if (!tolerable(queued - waking, least_queueing, elapsed)) loss.queued = queued;
  return loss;
}

}  // namespace stressprim::engine
