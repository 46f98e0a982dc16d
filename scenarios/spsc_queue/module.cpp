#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include <stressprim/scenarios/spsc_queue/adapters.hpp>
#include <stressprim/scenarios/spsc_queue/model.hpp>

namespace {

// The limit for `micro`: a ring that is just large enough, for one thread.
template <class T>
class Unsynchronised {
 public:
  void push(T&& item) { ring_[pushed_++ % ring_.size()] = std::move(item); }
  std::optional<T> pop() {
    if (popped_ == pushed_) return std::nullopt;
    return std::move(ring_[popped_++ % ring_.size()]);
  }

 private:
  std::array<T, stressprim::spsc_queue::detail::micro_backlog> ring_{};
  std::size_t pushed_ = 0;
  std::size_t popped_ = 0;
};

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim;
  using namespace stressprim::spsc_queue::detail;

  registry.add(engine::Primitive{.name = primitive_name,
                                 .description = "An unbounded FIFO from one producer to one consumer",
                                 .contract = check::contract<spsc_queue::Model>(),
                                 .peers = {{"moodycamel", "libreaderwriterqueue-dev"}, {"tbb", "libtbb-dev"}}});
  for (const auto describe : {stream_scenario, drain_scenario, ping_pong_scenario, burst_scenario}) {
    registry.add(describe());
  }
  spsc_queue::add<spsc_queue::CoreAdapter>(
      registry, "core", {"stressprim::SpscQueue: prefetching, recycled blocks", engine::ImplementationKind::core});
  spsc_queue::add<spsc_queue::ReferenceAdapter>(
      registry, "reference", {"The design of the TSL profiler's LockFreeQueue", engine::ImplementationKind::reference});
  if constexpr (engine::timed_loops) add_micros<Unsynchronised>(registry, "unsynchronised");
}
