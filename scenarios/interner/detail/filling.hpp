// What `insert` and `nested` share: rounds on a fresh interner, in which half of the lookups are for a new key.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include <stressprim/scenarios/interner/detail/objects.hpp>

namespace stressprim::interner::detail {

inline constexpr std::int64_t keys_per_round = 100'000;

// A lookup's kind says whether it constructed anything.
inline std::vector<std::string> filling_kinds() { return {"hit", "insert"}; }

template <class A>
class Filling {
 public:
  // A worker's lookups take turns over `types` types. A repeated key is any that any worker should have met by then.
  Filling(const engine::Setup& setup, std::size_t types)
      : types_(types),
        share_((2 * setup.params.size("keys") + setup.threads - 1) / setup.threads),
        ids_(share_ * setup.threads),
        results_(ids_.size()),
        distinct_(types) {
    engine::Random random(setup.seed);
    for (std::size_t turn = 0; turn < share_; ++turn) {
      std::uint32_t& met = distinct_[turn % types];
      for (std::size_t worker = 0; worker < setup.threads; ++worker) {
        const bool is_new = met == 0 || random.chance(0.5);
        ids_[worker * share_ + turn] = is_new ? met++ : static_cast<std::uint32_t>(random.below(met));
      }
    }
  }

  [[nodiscard]] std::size_t most_keys_of_a_type() const { return std::ranges::max(distinct_); }
  [[nodiscard]] std::size_t keys() const { return std::reduce(distinct_.begin(), distinct_.end(), std::size_t{0}); }

  // `prepare(interner)` registers the types, and `get(interner, turn, id)` returns an object's address. A round should
  // construct `objects` in all.
  template <class Probe, class Prepare, class Get>
  [[gnu::always_inline]] void work(Probe& probe, std::size_t objects, Prepare prepare, Get get) {
    const std::uint32_t* ids = &ids_[probe.worker() * share_];
    const void** results = &results_[probe.worker() * share_];
    const std::function<void()> reset = [&] {
      check_round();
      interner_.reset();
      interner_ = std::make_unique<A>();
      prepare(*interner_);
      expected_ = objects;
    };
    while (probe.next_round(reset)) {
      A& interner = *interner_;
      const std::uint64_t before_round = constructions;
      probe.repeat(share_, [&](std::uint64_t turn) __attribute__((always_inline)) {
        const std::uint64_t before = Probe::timed ? constructions : 0;
        results[turn] = get(interner, turn, ids[turn]);
        return engine::Kind{Probe::timed && constructions != before};
      });
      constructed_.fetch_add(constructions - before_round, std::memory_order_relaxed);
    }
  }

  void finish(engine::Counters& counters) {
    check_round();
    counters["constructions"] = static_cast<double>(all_constructed_);
  }

 private:
  void check_round() {
    if (!interner_) return;
    std::vector<const void*> first(most_keys_of_a_type() * types_);
    for (std::size_t start = 0; start < ids_.size(); start += share_) {
      for (std::size_t turn = 0; turn < share_; ++turn) {
        const void*& address = first[ids_[start + turn] * types_ + turn % types_];
        if (address == nullptr) address = results_[start + turn];
        engine::require(address == results_[start + turn], "one key gave two different pointers");
      }
    }
    const std::uint64_t constructed = constructed_.exchange(0, std::memory_order_relaxed);
    engine::require(!SingleFlight<A> || constructed == expected_, "keys were not constructed exactly once each");
    all_constructed_ += constructed;
  }

  std::size_t types_;
  std::size_t share_;  // of a round's lookups, for each worker
  std::vector<std::uint32_t> ids_;
  std::vector<const void*> results_;
  std::vector<std::uint32_t> distinct_;  // keys of each type
  std::unique_ptr<A> interner_;
  std::size_t expected_ = 0;
  std::atomic<std::uint64_t> constructed_{0};
  std::uint64_t all_constructed_ = 0;
};

}  // namespace stressprim::interner::detail
