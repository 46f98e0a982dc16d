// A clock for workers that each have a simulated CPU, which others may take. Workers move in the order of their
// simulated times, so a pass does not depend on the real machine.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include <stressprim/scenarios/engine/machine.hpp>

#include "pass_of.hpp"

namespace stressprim::engine {

enum class Thief {
  process,
  helper,       // a thread that the implementation started
  host,         // as a kernel shows it that leaves steal out of CPU time
  unseen_host,  // as one shows it that does not
};

// A thief has one worker's CPU for `length` in every `period`.
struct Theft {
  Thief thief = Thief::process;
  std::size_t worker = 0;
  Nanoseconds first = 30 * millisecond;
  Nanoseconds length = 40 * millisecond;
  Nanoseconds period = 100 * millisecond;
};

class SimulatedMachine final : public Clock {
 public:
  SimulatedMachine(std::size_t workers, std::optional<Theft> theft, bool counts_queueing = true)
      : threads_(workers), theft_(theft), counts_queueing_(counts_queueing) {}

  // An audited pass of 100 ms, unless the options say otherwise.
  template <class Work>
  PassResult pass(PassOptions options, Work work) {
    options.workers = threads_.size();
    options.audited = true;
    if (options.duration == 0) options.duration = 100 * millisecond;
    options.extension = 2 * options.duration;
    return pass_of(*this, options, [&](auto& probe) {
      worker_ = probe.worker();
      work(probe);
      const std::lock_guard lock(mutex_);
      self().moving = false;
      moved_.notify_all();
    });
  }

  void run(Nanoseconds work) {
    std::unique_lock lock(mutex_);
    for (wait_for_cpu(); work > 0; wait_for_cpu()) work -= run_for_at_most(work);
    wait_for_others(lock);
  }

  void sleep(Nanoseconds time, Nanoseconds waking = 0) {
    std::unique_lock lock(mutex_);
    ++self().usage.voluntary_switches;
    self().time += time + waking;
    self().queued += waking;
    wait_for_cpu();
    wait_for_others(lock);
  }

  // Spins until all workers have called it. The harness's own barrier would never let the simulated time move.
  void meet() {
    std::unique_lock lock(mutex_);
    self().moving = false;
    if (std::none_of(threads_.begin(), threads_.end(), [](const Thread& thread) { return thread.moving; })) {
      met_at_ = latest();
      for (Thread& thread : threads_) thread.moving = true;
    }
    moved_.notify_all();
    moved_.wait(lock, [&] { return self().moving; });
    spin_until(met_at_);
  }

  [[nodiscard]] bool theft_is_on() const { return theft_left(now()) > 0; }

  [[nodiscard]] Nanoseconds now() const override {
    const std::lock_guard lock(mutex_);
    return self().time;
  }
  void wait_until(Nanoseconds time, bool) const override {
    std::unique_lock lock(mutex_);
    spin_until(time);
    wait_for_others(lock);
  }
  [[nodiscard]] Nanoseconds thread_cpu_time() const override { return self().cpu_time; }
  [[nodiscard]] ThreadUsage thread_usage() const override {
    ThreadUsage usage = self().usage;
    usage.cpu_seconds = static_cast<double>(self().cpu_time) * 1e-9;
    return usage;
  }
  [[nodiscard]] std::optional<Nanoseconds> thread_queued_time() const override {
    return counts_queueing_ ? std::optional(self().queued) : std::nullopt;
  }
  [[nodiscard]] Nanoseconds helper_cpu_time(std::span<const pthread_t>) const override {
    const std::lock_guard lock(mutex_);
    return helper_time_;
  }
  // The same for every real CPU, since the workers may be on any.
  [[nodiscard]] StealTimes steal_times() const override {
    StealTimes times;
    for (const unsigned cpu : this_machine().cpus) times[cpu] = steal_ / steal_tick * steal_tick;
    return times;
  }

 private:
  static constexpr Nanoseconds start = 1000 * millisecond;

  struct Thread {
    Nanoseconds time = start;
    Nanoseconds cpu_time = 0;
    Nanoseconds queued = 0;
    ThreadUsage usage;
    bool moving = true;
  };

  Thread& self() const { return threads_[worker_]; }

  Nanoseconds latest() const {
    Nanoseconds time = 0;
    for (const Thread& thread : threads_) time = std::max(time, thread.time);
    return time;
  }

  // Negative until the next theft.
  Nanoseconds theft_left(Nanoseconds time) const {
    if (!theft_) return -start;
    const Nanoseconds since_first = time - start - theft_->first;
    if (since_first < 0) return since_first;
    const Nanoseconds phase = since_first % theft_->period;
    return phase < theft_->length ? theft_->length - phase : phase - theft_->period;
  }

  Nanoseconds own_theft_left() const { return theft_ && theft_->worker == worker_ ? theft_left(self().time) : -start; }

  void wait_for_cpu() const {
    const Nanoseconds lost = own_theft_left();
    if (lost <= 0) return;
    const Thief thief = theft_.value().thief;
    self().time += lost;
    if (thief == Thief::process || thief == Thief::helper) {
      self().queued += lost;
      ++self().usage.involuntary_switches;
    } else {
      steal_ += lost;
    }
    if (thief == Thief::helper) helper_time_ += lost;
    if (thief == Thief::unseen_host) self().cpu_time += lost;
  }

  Nanoseconds run_for_at_most(Nanoseconds work) const {
    work = std::min(work, -own_theft_left());
    self().time += work;
    self().cpu_time += work;
    return work;
  }

  void spin_until(Nanoseconds time) const {
    for (wait_for_cpu(); self().time < time; wait_for_cpu()) run_for_at_most(time - self().time);
  }

  void wait_for_others(std::unique_lock<std::mutex>& lock) const {
    moved_.notify_all();
    moved_.wait(lock, [&] {
      return std::none_of(threads_.begin(), threads_.end(), [&](const Thread& other) {
        return other.moving && std::pair(other.time, &other) < std::pair(self().time, &std::as_const(self()));
      });
    });
  }

  static inline thread_local std::size_t worker_ = 0;
  mutable std::mutex mutex_;
  mutable std::condition_variable moved_;
  mutable std::vector<Thread> threads_;
  mutable Nanoseconds helper_time_ = 0;
  mutable Nanoseconds steal_ = 0;
  Nanoseconds met_at_ = 0;
  const std::optional<Theft> theft_;
  const bool counts_queueing_;
};

}  // namespace stressprim::engine
