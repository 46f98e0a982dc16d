// Performs the calls of a generated program on one cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <stressprim/scenarios/cache/detail/adapter.hpp>
#include <stressprim/scenarios/cache/detail/calls.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::cache::detail {

class Mourner {
 public:
  virtual void value_destroyed() noexcept = 0;

 protected:
  ~Mourner() = default;
};

// A tracked value that tells of its end. That duty moves with it, and copies have none.
class CheckedValue {
 public:
  CheckedValue(std::int64_t value, Mourner* mourner) noexcept : tracked_(value), mourner_(mourner) {}
  CheckedValue(const CheckedValue& other) noexcept : tracked_(other.tracked_) {}
  CheckedValue(CheckedValue&& other) noexcept
      : tracked_(std::move(other.tracked_)), mourner_(std::exchange(other.mourner_, nullptr)) {}
  CheckedValue& operator=(CheckedValue other) noexcept {
    tracked_ = std::move(other.tracked_);
    std::swap(mourner_, other.mourner_);
    return *this;
  }
  ~CheckedValue() {
    if (mourner_ != nullptr) mourner_->value_destroyed();
  }

  std::int64_t read() const noexcept { return tracked_.read(); }

 private:
  check::Tracked tracked_;
  Mourner* mourner_ = nullptr;
};

template <class Cache>
constexpr check::Features features_of() {
  const auto bit = [](bool present, Feature feature) { return present ? check::Features{feature} : 0; };
  return bit(HasGet<Cache>, can_get) | bit(HasSize<Cache>, can_size) | bit(HasCapacity<Cache>, can_capacity) |
         bit(HasSetCapacity<Cache>, can_set_capacity) | bit(HasSetCapacityLazily<Cache>, can_set_capacity_lazily) |
         bit(!CreatorsMustSucceed<Cache>, creators_may_fail) | bit(SingleFlight<Cache>, single_flight) |
         bit(GetWaits<Cache>, get_waits) | bit(ExactCapacity<Cache>, exact_capacity) |
         bit(FailureKeepsEntries<Cache>, failure_keeps_entries) |
         bit(IndependentCreation<Cache>, independent_creation) | bit(NestedCreation<Cache>, nested_creation) |
         bit(DetectsRecursion<Cache>, detects_recursion) | bit(ReentrantDestructors<Cache>, reentrant_destructors) |
         bit(SurvivesAllocationFailure<Cache>, survives_allocation_failure);
}

template <class Cache>
class Subject final : Mourner {
 public:
  static constexpr check::Features features = features_of<Cache>();
  static constexpr bool frees_late = FreesLate<Cache>;

  explicit Subject(const check::Program& program) : cache_(initial_capacity(program.config)) {}
  ~Subject() { closing_ = true; }

  check::Result perform(const check::Call& call, std::size_t /*thread*/) {
    const auto capacity = static_cast<std::size_t>(call.value);
    switch (call.op) {
      case op_get_or_create:
        return get_or_create(call);
      case op_get:
        if constexpr (HasGet<Cache>) return get(call);
        break;
      case op_size:
        if constexpr (HasSize<Cache>) return {.value = static_cast<std::int64_t>(cache_.size())};
        break;
      case op_capacity:
        if constexpr (HasCapacity<Cache>) return {.value = static_cast<std::int64_t>(cache_.capacity())};
        break;
      case op_set_capacity:
        if constexpr (HasSetCapacity<Cache>) cache_.set_capacity(capacity);
        return {};
      case op_set_capacity_lazily:
        if constexpr (HasSetCapacityLazily<Cache>) cache_.set_capacity_lazily(capacity);
        return {};
      default:
        break;
    }
    return {.status = check::skipped};
  }

 private:
  struct Reader {
    void operator()(const CheckedValue& value) const {
      if (has_mode(call, reader_pauses)) check::pause();
      seen = value.read();
    }

    const check::Call& call;
    std::optional<std::int64_t>& seen;
  };

  static check::Result result_of(bool answered, std::optional<std::int64_t> seen, Status otherwise) {
    check::expect(answered == seen.has_value(), "a call must return true exactly if it passed a value to its reader");
    return seen ? check::Result{.status = done, .value = *seen} : check::Result{.status = otherwise};
  }

  check::Result get(const check::Call& call) {
    std::optional<std::int64_t> seen;
    const bool found = cache_.get(static_cast<Id>(call.key), Reader{call, seen});
    return result_of(found, seen, absent);
  }

  check::Result get_or_create(const check::Call& call) {
    // Allocations fail only until the creator starts; a later failure would be the waiters' too.
    std::optional<check::FailingAllocation> failing(std::in_place, call);
    bool started = false;
    const auto creator = [&] {
      failing.reset();
      check::expect(!std::exchange(started, true), "one call ran its creator twice");
      return create(call);
    };
    try {
      std::optional<std::int64_t> seen;
      const bool answered = cache_.get_or_create(static_cast<Id>(call.key), creator, Reader{call, seen});
      return result_of(answered, seen, returned_error);
    } catch (const CreatorThrew&) {
      return {.status = threw};
    }
  }

  std::optional<CheckedValue> create(const check::Call& call) {
    check::split({.status = creating}, {.op = op_finish, .key = call.key, .value = call.value, .mode = call.mode});
    check::cover("creations");
    if (has_mode(call, creator_pauses)) check::pause();
    if (has_mode(call, creator_outlasts)) check::outlast_others();
    if (has_mode(call, creator_nests)) {
      const int mode = call.other == call.key ? from_own_creator : 0;
      const check::Call inner{.op = op_get_or_create, .key = call.other, .value = call.value + 1, .mode = mode};
      check::nested(inner, [&] { return get_or_create(inner); });
    }
    if (has_mode(call, creator_throws)) throw CreatorThrew();
    if (has_mode(call, creator_fails)) return std::nullopt;
    return CheckedValue(call.value, frees_late ? nullptr : static_cast<Mourner*>(this));
  }

  void value_destroyed() noexcept override {
    if (closing_) return;
    const check::FailingAllocation shield;
    check::cover("evicted_and_freed");
    if constexpr (ReentrantDestructors<Cache> && HasSize<Cache>) static_cast<void>(cache_.size());
    if constexpr (ReentrantDestructors<Cache> && HasGet<Cache>) {
      check::expect(!cache_.get(Id{key_limit}, AnyReader{}), "get found a key that was never created");
    }
  }

  volatile bool closing_ = false;  // volatile, or the compiler could drop a store in a destructor
  Cache cache_;
};

template <template <class, class> class Adapter>
void add_subject(engine::Registry& registry, const std::string& name, engine::About about) {
  registry.add(engine::Implementation{primitive_name, name, std::move(about),
                                      check::subject<Subject<Adapter<Id, CheckedValue>>>()});
}

}  // namespace stressprim::cache::detail
