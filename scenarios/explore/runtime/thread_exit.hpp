// What runs when a thread ends: destructors of thread-locals and of pthread keys. Every actor ends in every schedule.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <stressprim/scenarios/explore/runtime/heap.hpp>

namespace stressprim::explore {

class ThreadExit {
 public:
  using Destructor = void (*)(void*);

  struct Call {
    Destructor destructor;
    void* object;
  };

  // Keys that exist now are there in every schedule.
  void save() { saved_keys_ = keys_; }

  void restore() {
    keys_ = saved_keys_;
    for (auto& calls : calls_) calls.clear();
    for (auto& values : values_) values.clear();
  }

  void at_exit(ActorId actor, Call call) { calls_[actor].push_back(call); }

  unsigned create_key(Destructor destructor) {
    keys_.push_back(destructor);
    return static_cast<unsigned>(keys_.size() - 1);
  }
  void delete_key(unsigned key) { keys_.at(key) = nullptr; }

  void*& value(ActorId actor, unsigned key) {
    values_[actor].resize(keys_.size());
    return values_[actor].at(key);
  }
  [[nodiscard]] Bytes values(ActorId actor) { return std::as_writable_bytes(std::span(values_[actor])); }

  // Takes the next call that is due, in glibc's order.
  std::optional<Call> next(ActorId actor) {
    if (auto& calls = calls_[actor]; !calls.empty()) {
      const Call call = calls.back();
      calls.pop_back();
      return call;
    }
    for (std::size_t key = 0; key < values_[actor].size(); ++key) {
      void*& object = values_[actor][key];
      if (object != nullptr && keys_[key] != nullptr) return Call{keys_[key], std::exchange(object, nullptr)};
    }
    return std::nullopt;
  }

 private:
  std::vector<Destructor> keys_;
  std::vector<Destructor> saved_keys_;
  std::array<std::vector<Call>, max_actors> calls_;
  std::array<std::vector<void*>, max_actors> values_;
};

}  // namespace stressprim::explore
