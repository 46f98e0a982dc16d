// One correct use of each thing that the explorer understands.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

#ifdef STRESSPRIM_TEST_ABSEIL
#include <absl/synchronization/mutex.h>
#endif

#include "sample.hpp"

namespace samples::correct {

using namespace std::chrono_literals;

auto& seen = library.seen;
int data;
bool ready;
std::mutex mutex;
std::recursive_timed_mutex recursive;
std::shared_mutex shared;
std::condition_variable changed;
std::once_flag once;
std::atomic<int> flag;
std::atomic<bool> narrow_flag;
std::promise<int> promise;
std::shared_future<int> future = promise.get_future();
std::shared_ptr<int> first_owner = std::make_shared<int>(1);
std::shared_ptr<int> second_owner = first_owner;
std::atomic<std::shared_ptr<int>> published;

template <int slot>
void count_under_lock() {
  const std::lock_guard lock(mutex);
  seen[slot] = data++;
}

template <int slot>
void count_under_spin_lock() {
  while (flag.exchange(1, std::memory_order_acquire) != 0) {
  }
  seen[slot] = data++;
  flag.store(0, std::memory_order_release);
}

template <int slot>
void count_under_recursive_lock() {
  const std::unique_lock outer(recursive, 10s);
  const std::lock_guard inner(recursive);
  seen[slot] = data++;
}

template <int slot>
void read_shared() {
  const std::shared_lock lock(shared);
  seen[slot] = data;
}

template <int slot>
void call_once() {
  try {
    std::call_once(once, [] {
      if (!std::exchange(ready, true)) throw std::runtime_error("the first try fails");
      ++data;
    });
    seen[slot] = data;
  } catch (const std::runtime_error&) {
    seen[slot] = 0;
  }
}

int read_static() {
  static const auto value = std::make_unique<int>(++data);
  return *value;
}

struct Departing {
  ~Departing() { seen[slot] = *visits; }
  int slot = 0;
  std::unique_ptr<int> visits = std::make_unique<int>(0);
};

template <int slot>
void use_thread_local() {
  thread_local Departing mine;
  mine.slot = slot;
  std::this_thread::yield();
  ++*mine.visits;
}

template <int slot>
void use_key(pthread_key_t key) {
  if (::pthread_getspecific(key) == nullptr) ::pthread_setspecific(key, &seen[slot]);
}

const pthread_key_t key = [] {
  pthread_key_t made;
  ::pthread_key_create(&made, [](void* slot) { *static_cast<int*>(slot) = 1; });
  return made;
}();

struct Failure {
  ~Failure() { code = 0; }
  volatile int code = 7;
};

template <int slot>
void await_failure(std::shared_future<int>& own) {
  try {
    std::exchange(own, {}).get();
  } catch (const Failure& failure) {
    seen[slot] = failure.code;
  }
}
std::shared_future<int> same_future = future;

void announce() {
  {
    const std::lock_guard lock(mutex);
    data = 1;
  }
  changed.notify_one();
}

template <auto& atomic>
Add atomic_wait(std::string_view name) {
  return {name,
          {[] {
             data = 1;
             atomic.store(1, std::memory_order_release);
             atomic.notify_one();
           },
           [] {
             atomic.wait(0, std::memory_order_acquire);
             seen[0] = data;
           }}};
}

const Add all[] = {
    {"mutex", {count_under_lock<0>, count_under_lock<1>}},
    {"spin_lock", {count_under_spin_lock<0>, count_under_spin_lock<1>}},
    {"recursive_timed_mutex", {count_under_recursive_lock<0>, count_under_recursive_lock<1>}},
    {"shared_mutex",
     {read_shared<0>, read_shared<1>,
      [] {
        const std::lock_guard lock(shared);
        data = 1;
      }}},
    {"condition_variable",
     {announce,
      [] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [] { return data == 1; });
        seen[0] = data;
      }}},
    {"generous_timeout",
     {announce,
      [] {
        std::unique_lock lock(mutex);
        seen[0] = changed.wait_for(lock, 1min, [] { return data == 1; });
      }}},
    {"generous_timeout_beside_a_spinner",
     {announce,
      [] {
        std::unique_lock lock(mutex);
        seen[0] = changed.wait_for(lock, 1min, [] { return data == 1; });
        flag = 1;
      },
      [] {
        while (flag == 0) {
        }
      }}},
    {"short_timeout",
     {announce,
      [] {
        std::unique_lock lock(mutex);
        seen[0] = changed.wait_for(lock, 1ms, [] { return data == 1; });
      }}},
    {"spin_until_a_sleeper_wakes",
     {[] {
        const auto start = std::chrono::steady_clock::now();
        std::this_thread::sleep_for(1h);
        seen[0] = std::chrono::steady_clock::now() - start >= 1h;
        flag = 1;
      },
      [] {
        while (flag == 0) std::this_thread::yield();
      }}},
    {"call_once", {call_once<0>, call_once<1>, call_once<2>}},
    {"local_static", {[] { seen[0] = read_static(); }, [] { seen[1] = read_static(); }}},
    {"thread_local", {use_thread_local<0>, use_thread_local<1>}},
    {"pthread_key", {[] { use_key<0>(key); }, [] { use_key<1>(key); }}},
    {"future", {[] { promise.set_value(1); }, [] { seen[0] = future.get(); }}},
    {"shared_exception",
     {[] { std::exchange(promise, {}).set_exception(std::make_exception_ptr(Failure())); },
      [] { await_failure<0>(future); }, [] { await_failure<1>(same_future); }}},
    atomic_wait<flag>("atomic_wait"),
    atomic_wait<narrow_flag>("atomic_wait_on_bool"),
    {"shared_ptr",
     {[] { seen[0] = *std::exchange(first_owner, {}); }, [] { seen[1] = *std::exchange(second_owner, {}); }}},
    {"atomic_shared_ptr",
     {[] { published = std::make_shared<int>(1); },
      [] {
        const std::shared_ptr<int> value = published;
        seen[0] = value ? *value : 0;
      }}},
};

#ifdef STRESSPRIM_TEST_ABSEIL
absl::Mutex abseil_mutex(absl::kConstInit);

const Add abseil("abseil", {[] {
                              const absl::MutexLock lock(&abseil_mutex);
                              data = 1;
                              ready = true;
                            },
                            [] {
                              const absl::ReaderMutexLock lock(&abseil_mutex);
                              abseil_mutex.Await(absl::Condition(&ready));
                              seen[0] = data;
                            }});
#endif

}  // namespace samples::correct
