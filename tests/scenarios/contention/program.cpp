// `program NAME` has as many threads as it is told of cores, which each make 1,000 calls.
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include <sched.h>

#include "known.hpp"

namespace {

known::TwoFields statistics;

void on_all_cores(const auto& call) {
  std::vector<std::jthread> threads;
  std::atomic<unsigned> started = 0;
  const unsigned cores = std::thread::hardware_concurrency();
  for (unsigned thread = 0; thread < cores; ++thread) {
    threads.emplace_back([&, thread] {
      for (++started; started != cores;) continue;
      for (int calls = 0; calls < 1000; ++calls) call(static_cast<int>(thread));
    });
  }
  threads.clear();
}

template <class Class>
void on_stack() {
  Class object;
  on_all_cores([&](int thread) { object.call(thread); });
}

void in_small_blocks() {
  std::vector<std::unique_ptr<known::Shared>> counters(256);
  for (auto& counter : counters) counter = std::make_unique<known::Shared>();
  on_all_cores([&](int thread) { counters[static_cast<std::size_t>(thread)]->call(thread); });
}

// Its counters lie wherever the stack puts them.
void unaligned() {
  std::array<std::atomic<long>, 256> counts{};
  on_all_cores([&](int thread) { ++counts[static_cast<std::size_t>(thread)]; });
}

// Each thread sleeps for a millisecond in each of its calls, under the lock or outside it.
template <bool UnderLock>
void sleeps() {
  std::mutex mutex;
  on_all_cores([&](int) {
    std::unique_lock lock(mutex);
    if (!UnderLock) lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

void counts_its_cpus() {
  cpu_set_t cpus;
  ::sched_getaffinity(0, sizeof cpus, &cpus);
  std::vector<std::jthread> threads(static_cast<std::size_t>(CPU_COUNT(&cpus)));
  for (std::jthread& thread : threads)
    thread = std::jthread([] { std::this_thread::sleep_for(std::chrono::seconds(1)); });
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> samples{
      {"shared", on_stack<known::Shared>},
      {"padded", on_stack<known::Padded>},
      {"mutex", on_stack<known::Locked<std::mutex>>},
      {"global", [] { on_all_cores([](int thread) { statistics.call(thread); }); }},
      {"small-blocks", in_small_blocks},
      {"unaligned", unaligned},
      {"sleeps-inside", sleeps<true>},
      {"sleeps-outside", sleeps<false>},
      {"counts-its-cpus", counts_its_cpus},
      {"endless",
       [] {
         on_all_cores([](int) {
           while (true) ++statistics.hits;
         });
       }},
      {"fails", [] { on_all_cores([](int) { std::_Exit(3); }); }},
      {"no-thread", [] {}}};
  samples.at(argv[1])();
}
