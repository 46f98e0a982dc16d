#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/tbb_threads.hpp>
#include <stressprim/scenarios/engine/workers.hpp>

namespace stressprim::engine {

struct Workers::State {
  struct Seat {
    std::condition_variable wake;
    bool has_job = false;
  };

  explicit State(std::size_t count) : seats(count) {}

  // Each task holds its thread until `quit`, so arrivals are distinct threads.
  void serve() {
    std::unique_lock lock(mutex);
    const std::size_t worker = arrived++;
    Seat& seat = seats[worker];
    const std::shared_ptr<State> alive = arrived == seats.size() ? std::move(self) : self;
    changed.notify_all();
    while (seat.wake.wait(lock, [&] { return seat.has_job || quit; }), seat.has_job) {
      lock.unlock();
      std::exception_ptr thrown = attempt(worker);
      lock.lock();
      seat.has_job = false;
      if (thrown && !failure) failure = thrown;
      thrown = nullptr;
      if (--busy == 0 || failure) changed.notify_all();
    }
    lock.unlock();
  }

  std::exception_ptr attempt(std::size_t worker) noexcept {
    try {
      job(worker);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void dismiss() {
    quit = true;
    for (Seat& seat : seats) seat.wake.notify_one();
  }

  std::atomic<bool> published = false;
  std::shared_ptr<State> self;  // keeps this alive for tasks that have not started yet
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Seat> seats;
  std::size_t arrived = 0;
  std::size_t busy = 0;
  bool quit = false;
  Job job;
  std::exception_ptr failure;
};

Workers::Workers(std::size_t count) : state_(std::make_shared<State>(count)) {
  state_->self = state_;
  state_->published.store(true, std::memory_order_release);  // pairs with the acquire below
  enqueue_on_tbb_workers(
      count,
      [](void* argument) {
        auto* state = static_cast<State*>(argument);
        while (!state->published.load(std::memory_order_acquire)) {
        }
        state->serve();
      },
      state_.get());

  constexpr std::chrono::seconds longest_gap{20};
  std::unique_lock lock(state_->mutex);
  while (state_->arrived < count) {
    const std::size_t before = state_->arrived;
    if (!state_->changed.wait_for(lock, longest_gap, [&] { return state_->arrived > before; })) {
      state_->dismiss();
      throw HarnessError("only " + std::to_string(before) + " of " + std::to_string(count) +
                         " workers started; raise the limit on threads (ulimit -u) or lower --threads");
    }
  }
}

Workers::~Workers() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->busy == 0; });
  state_->job = nullptr;
  state_->failure = nullptr;
  state_->dismiss();
}

std::size_t Workers::size() const { return state_->seats.size(); }

void Workers::start(std::size_t count, Job job) {
  {
    const std::lock_guard lock(state_->mutex);
    if (state_->busy != 0 || count > size()) throw std::logic_error("the workers cannot take this job");
    state_->job = std::move(job);
    state_->failure = nullptr;
    state_->busy = count;
    for (std::size_t i = 0; i < count; ++i) state_->seats[i].has_job = true;
  }
  for (std::size_t i = 0; i < count; ++i) state_->seats[i].wake.notify_one();
}

bool Workers::wait(std::chrono::nanoseconds patience) {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, patience, [&] { return state_->busy == 0 || state_->failure; });
  if (state_->failure) std::rethrow_exception(state_->failure);
  return state_->busy == 0;
}

void Workers::run(std::size_t count, Job job, const std::function<void()>& watch) {
  start(count, std::move(job));
  while (!wait(std::chrono::milliseconds(20))) {
    if (watch) watch();
  }
}

}  // namespace stressprim::engine
