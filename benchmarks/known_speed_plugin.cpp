// A queue whose speed is known, for speed_trials.py. A push takes 10 us. The environment may add POP_NS to each pop,
// and a sleep of STALL_NS after every 4,000 pushes.
#include <chrono>
#include <cstdlib>
#include <thread>

#include <stressprim/core/spsc_queue.hpp>
#include <stressprim/scenarios/spsc_queue/plugin.hpp>

namespace {

namespace engine = stressprim::engine;

engine::Nanoseconds setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoll(text, nullptr, 10);
}

constexpr engine::Nanoseconds push_time = 10'000;
constexpr unsigned pushes_between_stalls = 4000;
const engine::Nanoseconds pop_time = setting("POP_NS");
const engine::Nanoseconds stall_time = setting("STALL_NS");

}  // namespace

template <class T>
class SlowQueue {
 public:
  void push(T&& item) {
    engine::burn(push_time);
    if (++pushes_ % pushes_between_stalls == 0) std::this_thread::sleep_for(std::chrono::nanoseconds(stall_time));
    queue_.push(std::move(item));
  }

  std::optional<T> pop() {
    std::optional<T> item = queue_.pop();
    if (item) engine::burn(pop_time);
    return item;
  }

 private:
  stressprim::SpscQueue<T> queue_;
  unsigned pushes_ = 0;
};

STRESSPRIM_PLUGIN(registry) { stressprim::spsc_queue::add<SlowQueue>(registry, "known"); }
