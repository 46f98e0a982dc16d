// Performs the calls of a generated program on one cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <stressprim/scenarios/cache/detail/calls.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::cache::detail {

class DestructionListener {
 public:
  virtual void value_destroyed() noexcept = 0;

 protected:
  ~DestructionListener() = default;
};

// A tracked value that tells a listener of its destruction. The listener moves with the value; a copy has none.
class CheckedValue {
 public:
  CheckedValue(std::int64_t value, DestructionListener* listener) noexcept : tracked_(value), listener_(listener) {}
  CheckedValue(const CheckedValue& other) noexcept : tracked_(other.tracked_) {}
  CheckedValue(CheckedValue&& other) noexcept
      : tracked_(std::move(other.tracked_)), listener_(std::exchange(other.listener_, nullptr)) {}
  CheckedValue& operator=(CheckedValue other) noexcept {
    tracked_ = std::move(other.tracked_);
    std::swap(listener_, other.listener_);
    return *this;
  }
  ~CheckedValue() {
    if (listener_ != nullptr) listener_->value_destroyed();
  }

  std::int64_t read() const noexcept { return tracked_.read(); }

 private:
  check::Tracked tracked_;
  DestructionListener* listener_ = nullptr;
};

template <class Cache>
class Subject : DestructionListener {
 public:
  static constexpr check::Features features = features_of<Cache>;
  static constexpr bool frees_late = FreesLate<Cache>;

  explicit Subject(const check::Program& program, auto... further)
      : invalidates_(has_invalidations(program.config)), cache_(initial_capacity(program.config), further...) {}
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
      case op_fill:
        return fill(call);
      case op_invalidate:
        if constexpr (has<Cache>(invalidates) && HasInvalidate<Cache>) {
          if (invalidates_) return static_cast<void>(cache_.invalidate(static_cast<Id>(call.key))), check::Result{};
        }
        break;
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

  // It shares the code of `get_or_create`, so that an adapter's is compiled once.
  check::Result fill(const check::Call& call) {
    check::expect(get_or_create(call) == check::Result{done, call.value}, "a new key did not give its creator's value");
    return {};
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
    if (call.op == op_fill) return CheckedValue(call.value, nullptr);
    check::split({.status = creating}, {.op = op_finish, .key = call.key, .value = call.value, .mode = call.mode});
    check::cover("creations");
    if (has_mode(call, creator_pauses)) check::pause();
    if (has_mode(call, creator_outlasts)) check::outlast_others();
    if (has_mode(call, creator_nests)) {
      const int mode = (call.other == call.key ? from_own_creator : 0) | (call.mode & among_invalidations);
      const check::Call inner{.op = op_get_or_create, .key = call.other, .value = call.value + 1, .mode = mode};
      check::nested(inner, [&] { return get_or_create(inner); });
    }
    if (has_mode(call, creator_throws)) throw CreatorThrew();
    if (has_mode(call, creator_fails)) return std::nullopt;
    return CheckedValue(call.value, frees_late ? nullptr : static_cast<DestructionListener*>(this));
  }

  void value_destroyed() noexcept override {
    if (closing_) return;
    const check::FailingAllocation shield;
    check::cover("evicted_and_freed");
    if constexpr (has<Cache>(reentrant_destructors) && HasSize<Cache>) static_cast<void>(cache_.size());
    if constexpr (has<Cache>(reentrant_destructors) && HasGet<Cache>) {
      check::expect(!cache_.get(Id{key_limit}, AnyReader{}), "get found a key that was never created");
    }
  }

  volatile bool closing_ = false;  // volatile, or the compiler could drop a store in a destructor
  bool invalidates_;
  Cache cache_;
};

}  // namespace stressprim::cache::detail
