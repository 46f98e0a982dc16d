// Turns a workload class, whose loops are templates, into what the registry holds.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include <stressprim/scenarios/engine/detail/probe.hpp>
#include <stressprim/scenarios/engine/detail/registry.hpp>

namespace stressprim::engine {

template <class W>
class ErasedWorkload final : public Workload {
 public:
  explicit ErasedWorkload(const Setup& setup) : workload_(setup) {}

  void work(Meter& meter, bool timed) override { timed ? pass<true>(meter) : pass<false>(meter); }

  void finish(Counters& counters) override {
    if constexpr (requires { workload_.finish(counters); }) workload_.finish(counters);
  }

 private:
  // A fixed alignment keeps unrelated changes from moving the loop across cache lines.
  template <bool Timed>
  [[gnu::noinline, gnu::aligned(64)]] void pass(Meter& meter) {
    Probe<Timed> probe(meter);
    workload_.work(probe);
  }

  W workload_;
};

// For a binding that picks among workloads by a parameter, such as the size of an item.
template <class W>
std::unique_ptr<Workload> make_workload(const Setup& setup) {
  if constexpr (timed_loops) {
    return std::make_unique<ErasedWorkload<W>>(setup);
  } else {
    return nullptr;
  }
}

template <class W>
void add_workload(Registry& registry, std::string primitive, std::string scenario, std::string implementation) {
  registry.add(Binding{std::move(primitive), std::move(scenario), std::move(implementation), &make_workload<W>, {}});
}

// Cases of this pair are skipped, and `reason` says why: "it has no erase".
inline void add_unsupported(Registry& registry, std::string primitive, std::string scenario, std::string implementation,
                            std::string reason) {
  registry.add(Binding{std::move(primitive), std::move(scenario), std::move(implementation), {}, std::move(reason)});
}

}  // namespace stressprim::engine
