#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <folly/ProducerConsumerQueue.h>
#include <folly/concurrency/UnboundedQueue.h>

#include <stressprim/scenarios/spsc_queue/plugin.hpp>

namespace {

using namespace stressprim;

// One of its slots always stays empty.
template <class T>
struct Ring {
  explicit Ring(std::size_t capacity) : queue(static_cast<std::uint32_t>(capacity + 1)) {}

  bool push(T&& item) { return queue.write(std::move(item)); }

  std::optional<T> pop() {
    T item;
    if (!queue.read(item)) return std::nullopt;
    return item;
  }

  folly::ProducerConsumerQueue<T> queue;
};

template <class T>
struct Unbounded {
  static constexpr std::size_t log_of_segment = spsc_queue::is_checked_item<T> ? 1 : 8;  // 8 is its default

  void push(T&& item) { queue.enqueue(std::move(item)); }

  std::optional<T> pop() {
    T item;
    if (!queue.try_dequeue(item)) return std::nullopt;
    return item;
  }

  folly::USPSCQueue<T, /*MayBlock=*/false, log_of_segment> queue;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  constexpr auto peer = engine::ImplementationKind::peer;
  spsc_queue::add<Ring>(registry, "folly-ring", {"folly::ProducerConsumerQueue; bounded", peer});
  spsc_queue::add<Unbounded>(registry, "folly-unbounded", {"folly::USPSCQueue, whose consumer never sleeps", peer});
}
