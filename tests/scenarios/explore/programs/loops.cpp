// Loops whose rounds look alike, by name. Each program exits 1 if it gets to `count` of something.
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include <pthread.h>

namespace {

std::atomic<int> request;
std::atomic<int> answer;
std::atomic<bool> stops;
std::mutex mutex;
int count;

int heartbeats_seen() {
  std::thread worker([] {
    while (!stops) request = 1;
  });
  int seen = 0;
  for (int look = 0; look < count; ++look) seen += request.exchange(0);
  stops = true;
  worker.join();
  return seen;
}

int heartbeats_awaited() {
  std::thread worker([] {
    while (!stops) request = 1;
  });
  for (int look = 0; look < count; ++look, request = 0) {
    while (request == 0) {
    }
  }
  stops = true;
  worker.join();
  return 0;
}

int handshakes() {
  std::thread asker([] {
    while (!stops) {
      for (request = 1; answer == 0 && !stops;) {
      }
      for (request = 0; answer != 0;) {
      }
    }
  });
  for (int round = 0; round < count; ++round) {
    for (const int level : {1, 0}) {
      while (request != level) {
      }
      answer = level;
    }
  }
  stops = true;
  asker.join();
  return 0;
}

// Each of its values shows only for a moment, and the later one is looked for first.
int glimpses() {
  std::thread blinker([] {
    for (request = 0; !stops; request = 0) request = 1, request = 2;
  });
  const bool has_seen_both = request == 2 && request == 1;
  stops = true;
  blinker.join();
  return has_seen_both ? count : 0;
}

int stale_glimpses() {
  constexpr auto relaxed = std::memory_order_relaxed;
  std::thread borrower([] {
    for (; !stops.load(relaxed); request.fetch_sub(1, relaxed)) request.fetch_add(1, relaxed);
    answer.store(1, relaxed);
  });
  stops.store(true, relaxed);
  const int seen = answer.load(relaxed) != 0 ? request.load(relaxed) : 0;
  borrower.join();
  return seen;
}

int sleeps_beside_a_watcher() {
  std::thread blinker([] {
    for (; !stops; request = 0) request = 1;
  });
  std::thread watcher([] {
    while (!stops) request.load();
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  stops = true;
  blinker.join();
  watcher.join();
  return 1;
}

// As std::lock does, each starts with the one that it could not get.
int opposite_locks() {
  static std::array<std::mutex, 2> both;
  const auto lock_both = [](std::size_t first) {
    for (; both[first].lock(), !both[1 - first].try_lock(); first = 1 - first) both[first].unlock();
    for (std::mutex& one : both) one.unlock();
  };
  std::thread other(lock_both, 0);
  lock_both(1);
  other.join();
  return 0;
}

int frees() {
  static void* volatile block = std::malloc(1);
  std::thread setter([] { stops = true; });
  while (!stops) std::free(block);  // NOLINT(clang-analyzer-unix.Malloc): that is the fault
  setter.join();
  return 0;
}

int refills_of_a_local() {
  bool is_full = false;
  bool is_done = false;
  std::thread taker([&] {
    for (int look = 0; look < count; ++look) {
      const std::lock_guard lock(mutex);
      answer.store(answer.load(std::memory_order_relaxed) + (is_full ? 1 : 0), std::memory_order_relaxed);
      is_full = false;
    }
    const std::lock_guard lock(mutex);
    is_done = true;
  });
  for (bool goes_on = true; goes_on;) {
    const std::lock_guard lock(mutex);
    goes_on = !is_done;
    is_full = true;
  }
  taker.join();
  return answer;
}

int weak_exchanges() {
  std::thread other([] { stops = true; });
  int tries = 1;
  for (int expected = 0; !request.compare_exchange_weak(expected, 1);) ++tries;
  other.join();
  return tries;
}

int wake_ups() {
  std::condition_variable changed;
  bool is_ready = false;
  std::thread waker([&] {
    const std::lock_guard lock(mutex);
    is_ready = true;
    changed.notify_one();
  });
  int wakes = 0;
  {
    std::unique_lock lock(mutex);
    while (!is_ready) changed.wait(lock), ++wakes;
  }
  waker.join();
  return wakes;
}

int spins() {
  std::thread setter([] { stops = true; });
  int rounds = 0;
  while (rounds < count && !stops) ++rounds;
  setter.join();
  return rounds;
}

pthread_key_t key;

[[gnu::noinline]] bool counts_on() {
  ::pthread_setspecific(key, static_cast<char*>(::pthread_getspecific(key)) + 1);
  return reinterpret_cast<std::intptr_t>(::pthread_getspecific(key)) < count + 2;
}

int rounds_in_a_key() {
  ::pthread_key_create(&key, nullptr);
  std::thread setter([] { stops = true; });
  while (!stops && counts_on()) {
  }
  setter.join();
  return static_cast<int>(reinterpret_cast<std::intptr_t>(::pthread_getspecific(key)));
}

int random_exit() {
  std::thread([] {
    while (!stops && std::rand() % 8 != 0) {
    }
  }).join();
  return 0;
}

int clock_readings() {
  std::thread([] { static_cast<void>(std::chrono::steady_clock::now()); }).join();
  return 0;
}

int mixed_sizes() {
  static std::uint64_t word;
  std::thread half([] { __atomic_store_n(reinterpret_cast<std::uint32_t*>(&word), 1, __ATOMIC_RELAXED); });
  __atomic_load_n(&word, __ATOMIC_RELAXED);
  half.join();
  return 0;
}

}  // namespace

int main(int words, char** word) {
  static const std::map<std::string_view, int (*)()> programs{{"heartbeats-seen", heartbeats_seen},
                                                              {"heartbeats-awaited", heartbeats_awaited},
                                                              {"handshakes", handshakes},
                                                              {"refills-of-a-local", refills_of_a_local},
                                                              {"weak-exchanges", weak_exchanges},
                                                              {"wake-ups", wake_ups},
                                                              {"spins", spins},
                                                              {"rounds-in-a-key", rounds_in_a_key},
                                                              {"glimpses", glimpses},
                                                              {"stale-glimpses", stale_glimpses},
                                                              {"sleeps-beside-a-watcher", sleeps_beside_a_watcher},
                                                              {"opposite-locks", opposite_locks},
                                                              {"frees", frees},
                                                              {"random-exit", random_exit},
                                                              {"clock-readings", clock_readings},
                                                              {"mixed-sizes", mixed_sizes}};
  if (words != 3) return 2;
  count = std::atoi(word[2]);
  return programs.at(word[1])() == count ? 1 : 0;
}
