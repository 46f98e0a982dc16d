// The timed loops of a queue.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <thread>

#include <stressprim/scenarios/engine/detail/loops.hpp>
#include <stressprim/scenarios/spsc_queue/detail/adapter.hpp>
#include <stressprim/scenarios/spsc_queue/detail/values.hpp>

namespace stressprim::spsc_queue::detail {

using stressprim::detail::cache_line;

// The kinds of every scenario that sends numbered items, in the order of their names.
enum LaneKind : engine::Kind { pushed, received, handed_off };

inline constexpr std::uint64_t most_in_flight = 64 * 1024;
inline constexpr std::uint64_t micro_backlog = 1024;
inline constexpr const char* out_of_order = "an item was lost, repeated or delivered out of order";
inline constexpr const char* not_full = "a queue that had room said that it was full";

// An item's word is its number. In the latency pass it is the time at which the item was due, above the low bits of its
// number.
struct Stamps {
  static constexpr int number_bits = 17;
  static constexpr std::uint64_t unit = std::uint64_t{1} << number_bits;
  static_assert(unit > most_in_flight);

  [[nodiscard]] std::uint64_t word_of(std::uint64_t number, engine::Nanoseconds due) const {
    return static_cast<std::uint64_t>(due - origin) * unit + number % unit;
  }

  void accept(engine::Timer timer, std::uint64_t word, std::uint64_t number) const {
    engine::require((word ^ number) % unit == 0, out_of_order);
    timer.record(handed_off, origin + (static_cast<engine::Nanoseconds>(word) >> number_bits));
  }

  engine::Nanoseconds origin = 0;  // set before the first item is pushed
};

// One queue of numbered items. Those that take the number of the next item return the one after their last.
class TimedQueue {
 public:
  virtual ~TimedQueue() = default;
  // A bounded queue that is full ends it early.
  virtual std::uint64_t push(engine::Timer timer, const Stamps& stamps, std::uint64_t number, std::uint64_t end) = 0;
  // Not for the latency pass. With `until_empty`, the first attempt that finds nothing is the last.
  virtual std::uint64_t pop(std::uint64_t number, std::uint64_t attempts, bool until_empty) = 0;
  virtual bool pop_one(engine::Timer timer, std::uint64_t& word) = 0;
  virtual std::uint64_t pop_all(engine::Timer timer, const Stamps& stamps, std::uint64_t number) = 0;
  // Destroys the queue, and keeps the memory that it lay in.
  virtual void destroy() = 0;
};

template <class Queue, class Item>
class TimedQueueOf final : public TimedQueue {
 public:
  explicit TimedQueueOf(std::size_t slots) : sized_(std::in_place, slots) {}

  std::uint64_t push(engine::Timer timer, const Stamps& stamps, std::uint64_t number, std::uint64_t end) override {
    while (number != end) {
      const std::uint64_t count = timer ? 1 : end - number;
      const engine::Nanoseconds due = timer.start();
      std::uint64_t word = timer ? stamps.word_of(number, due) : number;
      const std::uint64_t last = word + count;
      do {
        if (!sized_->push(make_item<Item>(word))) return timer.stop(engine::idle, due), number + count - (last - word);
      } while (++word != last);
      timer.stop(pushed, due);
      number += count;
    }
    return number;
  }

  std::uint64_t pop(std::uint64_t number, std::uint64_t attempts, bool until_empty) override {
    for (; attempts != 0; --attempts) {
      std::uint64_t word = 0;
      if (take(word)) [[likely]] {
        engine::require(word == number++, out_of_order);
      } else if (until_empty) {
        break;
      }
    }
    return number;
  }

  bool pop_one(engine::Timer timer, std::uint64_t& word) override {
    const engine::Nanoseconds start = timer.now();
    const bool found = take(word);
    timer.record(found ? received : engine::idle, start);
    return found;
  }

  std::uint64_t pop_all([[maybe_unused]] engine::Timer timer, [[maybe_unused]] const Stamps& stamps,
                        std::uint64_t number) override {
    if constexpr (HasPopAll<Queue> && !std::is_same_v<Item, Event>) {
      const engine::Nanoseconds start = timer.now();
      auto batch = sized_->queue.pop_all();
      if (std::ranges::begin(batch) == std::ranges::end(batch)) return number;
      timer.record(received, start);
      if (timer) {
        for (const Item& item : batch) stamps.accept(timer, read_item(item), number++);
      } else {
        for (const Item& item : batch) engine::require(read_item(item) == number++, out_of_order);
      }
    }
    return number;
  }

  void destroy() override { sized_.reset(); }

 private:
  [[gnu::always_inline]] bool take(std::uint64_t& word) {
    // Not const, which would make GCC pass it through memory at several times the cost of the pop.
    std::optional<Item> item = sized_->queue.pop();
    if (!item) return false;
    word = read_item(*item);
    return true;
  }

  alignas(std::max(cache_line, alignof(Queue))) std::optional<queues::Sized<Queue, Item>> sized_;
};

// Two queues of words: the two ways of `ping-pong`. `micro` uses one of them, with both roles on one thread.
class TimedPair {
 public:
  virtual ~TimedPair() = default;
  virtual void serve(engine::Timer timer, std::uint64_t first, std::uint64_t end, bool oversubscribed) = 0;
  virtual void answer(std::uint64_t attempts, bool oversubscribed) = 0;
  virtual bool is_empty() = 0;

  virtual void push_pop(std::uint64_t count) = 0;
  virtual void push_pop_backlog(std::uint64_t count) = 0;
  virtual void push_pop_all(std::uint64_t count) = 0;
  virtual void pop_empty(std::uint64_t count) = 0;
};

template <class Queue>
class TimedPairOf final : public TimedPair {
  using Sized = queues::Sized<Queue, Word>;

 public:
  explicit TimedPairOf(std::size_t slots) : out_(slots), back_(slots), slots_(slots) {}

  // Waiting for the partner is safe here, because a follower stops only after its leader has.
  void serve(engine::Timer timer, std::uint64_t first, std::uint64_t end, bool oversubscribed) override {
    timer.each(first, end, [&](std::uint64_t number) __attribute__((always_inline)) {
      engine::require(out_.push(Word{number}), not_full);
      while (true) {
        if (std::optional<Word> reply = back_.queue.pop()) {
          return engine::require(*reply == number, "another item came back than was sent");
        }
        if (oversubscribed) std::this_thread::yield();
      }
    });
  }

  void answer(std::uint64_t attempts, bool oversubscribed) override {
    for (; attempts != 0; --attempts) {
      if (std::optional<Word> item = out_.queue.pop()) {
        engine::require(back_.push(Word{*item}), not_full);
      } else if (oversubscribed) {
        std::this_thread::yield();
      }
    }
  }

  [[gnu::cold]] bool is_empty() override { return !out_.queue.pop() && !back_.queue.pop(); }

  void push_pop(std::uint64_t count) override { cycle<1, false>(count); }
  void push_pop_backlog(std::uint64_t count) override { cycle<micro_backlog, false>(count); }
  void push_pop_all([[maybe_unused]] std::uint64_t count) override {
    if constexpr (HasPopAll<Queue>) cycle<micro_backlog, true>(count);
  }

  void pop_empty(std::uint64_t count) override {
    for (; count != 0; --count) {
      // Keeps the compiler from lifting an unsynchronised queue's check out of the loop.
      asm volatile("" : : "r"(this) : "memory");
      engine::require(!out_.queue.pop(), "an empty queue gave an item");
    }
  }

 private:
  // An operation is one item pushed and taken out again, `Backlog` at a time.
  template <std::uint64_t Backlog, bool AllAtOnce>
  [[gnu::always_inline]] void cycle(std::uint64_t left) {
    const std::uint64_t backlog = Sized::is_bounded ? std::min<std::uint64_t>(Backlog, out_.capacity(slots_)) : Backlog;
    while (left != 0) {
      const std::uint64_t count = std::min(left, backlog);
      for (std::uint64_t number = 0; number < count; ++number) engine::require(out_.push(Word{number}), not_full);
      if constexpr (AllAtOnce) {
        for (const Word& item : out_.queue.pop_all()) engine::consume(item);
      } else {
        for (std::uint64_t number = 0; number < count; ++number) {
          std::optional<Word> item = out_.queue.pop();
          engine::require(item && *item == number, out_of_order);
        }
      }
      left -= count;
    }
  }

  alignas(std::max(cache_line, alignof(Queue))) Sized out_;
  alignas(std::max(cache_line, alignof(Queue))) Sized back_;
  std::size_t slots_;
};

struct Loops {
  using MakeQueue = std::unique_ptr<TimedQueue> (*)(std::size_t slots);

  std::unique_ptr<TimedPair> (*make_pair)(std::size_t slots);
  check::Features features = 0;
  bool returns_memory = false;
  MakeQueue of_8_bytes = nullptr;
  MakeQueue of_48_bytes = nullptr;
  MakeQueue of_64_bytes = nullptr;
  MakeQueue of_events = nullptr;
};

template <template <class> class Adapter, class Item>
inline constexpr Loops::MakeQueue make_queue =
    engine::make_as<TimedQueue, TimedQueueOf<Adapter<Item>, Item>, std::size_t>;

template <template <class> class Adapter>
inline constexpr Loops loops_of{engine::make_as<TimedPair, TimedPairOf<Adapter<Word>>, std::size_t>,
                                features_of<Adapter<Word>>,
                                ReturnsMemory<Adapter<Event>>,
                                make_queue<Adapter, Word>,
                                make_queue<Adapter, Words<48>>,
                                make_queue<Adapter, Words<64>>,
                                make_queue<Adapter, Event>};

}  // namespace stressprim::spsc_queue::detail
