// The timed loops of a state vector.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <stressprim/scenarios/engine/detail/loops.hpp>
#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/state_vector/detail/adapter.hpp>
#include <stressprim/scenarios/state_vector/detail/values.hpp>

namespace stressprim::state_vector::detail {

inline constexpr std::size_t micro_ids = 1024;

// A table of the ids that executions read, which a worker goes round.
struct Executions {
  using Ids = std::array<std::uint32_t, 16>;

  const Ids* table;
  std::size_t mask;
};

// What one worker carries from batch to batch.
struct Tally {
  std::uint64_t creations = 0;
  std::uint64_t erasures = 0;
  std::uint64_t failures = 0;
  std::size_t erase_every = 0;
  std::size_t until_erase = erase_every;
  double failure_rate = 0;
  engine::Random random{0};
};

class TimedVector {
 public:
  virtual ~TimedVector() = default;
  virtual void execute(engine::Timer timer, Executions executions, std::uint64_t first, std::uint64_t end) = 0;
  virtual void execute_and_erase(engine::Timer timer, Executions executions, std::uint64_t first, std::uint64_t end,
                                 Tally& tally) = 0;
  // Of ids that are new.
  virtual void create(engine::Timer timer, const std::uint32_t* ids, std::uint64_t count) = 0;
  // With creators that may fail, until each id has a value.
  virtual void obtain(engine::Timer timer, const std::uint32_t* ids, std::uint64_t count, Tally& tally) = 0;
  // Among the ids below `end`. Checks the values of the others.
  virtual std::size_t count_absent(std::size_t end) = 0;

  // For `micro`, with a value at each of `micro_ids`. Each does nothing if the adapter lacks the operation.
  virtual void get(std::uint64_t count) = 0;
  virtual void snapshot(std::uint64_t count) = 0;
  virtual void index(std::uint64_t count) = 0;
  virtual void erase_and_create(std::uint64_t count) = 0;
};

template <class Vector>
class TimedVectorOf final : public TimedVector {
 public:
  void execute(engine::Timer timer, Executions executions, std::uint64_t first, std::uint64_t end) override {
    timer.each(first, end, [&](std::uint64_t i) __attribute__((always_inline)) {
      auto snapshot = vector_.snapshot();
      for (const std::uint32_t id : executions.table[i & executions.mask]) require_value(vector_.get(snapshot, id), id);
    });
  }

  void execute_and_erase([[maybe_unused]] engine::Timer timer, [[maybe_unused]] Executions executions,
                         [[maybe_unused]] std::uint64_t first, [[maybe_unused]] std::uint64_t end,
                         [[maybe_unused]] Tally& tally) override {
    if constexpr (HasErase<Vector>) {
      const auto op = [&](std::uint64_t i) {
        const Executions::Ids& ids = executions.table[i & executions.mask];
        auto snapshot = vector_.snapshot();
        for (const std::uint32_t id : ids) create_in(snapshot, id, tally.creations);
        if (--tally.until_erase != 0) return;
        tally.until_erase = tally.erase_every;
        if (vector_.erase(snapshot, ids.front())) ++tally.erasures;
      };
      timer.each(first, end, op, [&] { return engine::Kind{tally.until_erase == tally.erase_every}; });
    }
  }

  void create(engine::Timer timer, const std::uint32_t* ids, std::uint64_t count) override {
    timer.each(0, count, [&](std::uint64_t i) __attribute__((always_inline)) {
      std::uint64_t creations = 0;
      auto snapshot = vector_.snapshot();
      create_in(snapshot, ids[i], creations);
      engine::require(creations == 1, "a new id's creator did not run exactly once");
    });
  }

  void obtain(engine::Timer timer, const std::uint32_t* ids, std::uint64_t count, Tally& tally) override {
    enum Kinds { hit, created, retried };
    Tally before = tally;
    const auto op = [&](std::uint64_t i) {
      auto snapshot = vector_.snapshot();
      for (std::uint64_t failures = tally.failures; !attempt(snapshot, ids[i], tally);) {
        engine::require(tally.failures == ++failures, "a call failed although its own creator had not");
      }
    };
    timer.each(0, count, op, [&] {
      const Kinds kind = tally.failures != before.failures     ? retried
                         : tally.creations != before.creations ? created
                                                               : hit;
      before = tally;
      return kind;
    });
  }

  std::size_t count_absent(std::size_t end) override {
    auto snapshot = vector_.snapshot();
    std::size_t absent = 0;
    for (std::size_t id = 0; id < end; ++id) {
      const auto found = vector_.get(snapshot, id);
      found ? require_value(found, id) : void(++absent);
    }
    return absent;
  }

  void get(std::uint64_t count) override {
    auto snapshot = vector_.snapshot();
    for (std::uint64_t i = 0; i < count; ++i) engine::consume((*vector_.get(snapshot, i % micro_ids)).id);
  }

  void snapshot(std::uint64_t count) override {
    for (std::uint64_t i = 0; i < count; ++i) {
      [[maybe_unused]] const auto snapshot = vector_.snapshot();
      engine::consume(i);
    }
  }

  void index([[maybe_unused]] std::uint64_t count) override {
    if constexpr (HasIndex<Vector>) {
      for (std::uint64_t i = 0; i < count; ++i) engine::consume((*vector_[i % micro_ids]).id);
    }
  }

  void erase_and_create([[maybe_unused]] std::uint64_t count) override {
    if constexpr (HasErase<Vector>) {
      for (std::uint64_t i = 0, creations = 0; i < count; ++i) {
        auto snapshot = vector_.snapshot();
        engine::require(vector_.erase(snapshot, i % micro_ids), "an id that had a value could not be erased");
        auto later_snapshot = vector_.snapshot();
        create_in(later_snapshot, i % micro_ids, creations);
      }
    }
  }

 private:
  struct Thrown {};

  [[gnu::always_inline]] void create_in(SnapshotOf<Vector>& snapshot, std::size_t id, std::uint64_t& creations) {
    require_value(vector_.get_or_create(snapshot, id, CountingCreator{id, creations}), id);
  }

  bool attempt(SnapshotOf<Vector>& snapshot, std::size_t id, Tally& tally) {
    const auto create = [&]() -> std::optional<Value> {
      const double drawn = tally.random.unit();
      if (drawn >= tally.failure_rate) return CountingCreator{id, tally.creations}();
      ++tally.failures;
      if (drawn < tally.failure_rate / 2) throw Thrown();
      return std::nullopt;
    };
    try {
      const auto found = vector_.get_or_create(snapshot, id, create);
      if (found) require_value(found, id);
      return static_cast<bool>(found);
    } catch (const Thrown&) {
      return false;
    }
  }

  alignas(std::max(stressprim::detail::cache_line, alignof(Vector))) Vector vector_;
};

struct Loops {
  std::unique_ptr<TimedVector> (*make)();
  check::Features features = 0;
};

template <class Vector>
inline constexpr Loops loops_of{engine::make_as<TimedVector, TimedVectorOf<Vector>>, features_of<Vector>};

}  // namespace stressprim::state_vector::detail
