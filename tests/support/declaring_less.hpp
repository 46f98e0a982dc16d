// A property of every model: whatever it allows of a subject, it allows of one that declares less.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::test {

// For an operation of several steps: the one that follows this call and result, if any.
using NextStep = std::function<std::optional<check::Call>(check::Call, const check::Result&)>;

// All the states that a model may be in after the calls so far.
class PossibleStates {
 public:
  PossibleStates(const check::Contract& contract, const check::Config& config) : states_(contract.states()) {
    states_->reset(config);
  }

  // Changes nothing if the result is impossible.
  bool step(const check::Call& call, const check::Result& result) {
    const std::size_t first = count_;
    for (const std::size_t from : current_) count_ = states_->step(from, call, result);
    if (count_ == first) return false;
    current_.clear();
    for (std::size_t state = first; state < count_; ++state) {
      const auto is_same = [&](std::size_t other) { return states_->equal(state, other); };
      if (std::ranges::none_of(current_, is_same)) current_.push_back(state);
    }
    return true;
  }

 private:
  std::unique_ptr<check::States> states_;
  std::size_t count_ = 1;
  std::vector<std::size_t> current_{0};
};

// Interleaves a program's calls at random, and gives each a random result that its own features allow.
class ModelWalk {
 public:
  ModelWalk(const check::Contract& contract, const check::Program& program, check::Features fewer,
            const NextStep& next_step, engine::Random& random)
      : contract_(contract),
        next_step_(next_step),
        random_(random),
        strict_(contract, program.config),
        lenient_(contract, {.features = fewer, .settings = program.config.settings}) {}

  // False at the first result that is impossible with fewer features.
  bool interleave(const std::vector<std::vector<check::Call>>& lists) {
    std::vector<std::deque<check::Call>> threads;
    for (const auto& calls : lists) threads.emplace_back(calls.begin(), calls.end());
    while (true) {
      std::erase_if(threads, [](const auto& calls) { return calls.empty(); });
      if (threads.empty()) return true;
      if (!perform_first(threads[random_.below(threads.size())])) return false;
    }
  }

  std::string story;
  int steps = 0;

 private:
  // Every model's statuses, and threads or styles in `other`, are below this.
  static constexpr std::uint64_t small = 6;
  static constexpr int guesses = 60;

  bool perform_first(std::deque<check::Call>& calls) {
    const check::Call call = calls.front();
    calls.pop_front();
    values_.push_back(call.value);
    for (int guess = 0; guess < guesses; ++guess) {
      const check::Result result = guess_result(call);
      if (!strict_.step(call, result)) continue;
      ++steps;
      story += contract_.text(call) + " -> " + contract_.text(call, result) + '\n';
      if (const auto next = next_step_ ? next_step_(call, result) : std::nullopt) calls.push_front(*next);
      return lenient_.step(call, result);
    }
    return true;
  }

  check::Result guess_result(const check::Call& call) {
    return {.status = static_cast<int>(random_.below(small)),
            .value = random_.chance(0.3) ? call.value : values_[random_.below(values_.size())],
            .other = static_cast<std::int64_t>(random_.below(small))};
  }

  const check::Contract& contract_;
  const NextStep& next_step_;
  engine::Random& random_;
  PossibleStates strict_;
  PossibleStates lenient_;
  std::vector<std::int64_t> values_{0, 1, 2};
};

// Drops one feature at a time from random sets of them; any smaller set is reached by such steps.
template <class Model>
void expect_declaring_less_allows_more(const NextStep& next_step = {}) {
  constexpr int walks_per_feature = 150;
  const auto contract = check::contract<Model>();
  engine::Random random(1);
  for (const check::Feature& dropped : contract->features()) {
    int steps = 0;
    for (int round = 0; round < walks_per_feature; ++round) {
      const auto features = static_cast<check::Features>(random.next() | random.next()) | dropped.bit;
      check::Program program;
      contract->generate(program, {.threads = 3, .calls = 4, .small = true, .features = features}, random);
      ModelWalk walk(*contract, program, features & ~dropped.bit, next_step, random);
      ASSERT_TRUE(walk.interleave({program.before}) && walk.interleave(program.threads) &&
                  walk.interleave({program.after}))
          << "the last result is impossible only without " << dropped.name << " (" << contract->text(program.config)
          << ")\n"
          << walk.story;
      steps += walk.steps;
    }
    EXPECT_GT(steps, 5 * walks_per_feature) << "too few results were guessed";
  }
}

}  // namespace stressprim::test
