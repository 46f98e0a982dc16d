// The cache as one thread would see it, and the programs that `stress` and `explore` run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <stressprim/scenarios/cache/detail/calls.hpp>
#include <stressprim/scenarios/check/plugin.hpp>

namespace stressprim::cache {

// Any ready entry may be evicted at any moment at which the entries do not fit; the order is no part of the model.
struct Model {
  struct Slot {
    std::int32_t ready = 0;    // the value, or 0
    std::int32_t pending = 0;  // the value that a single flight is creating, or 0
    std::int32_t doomed = 0;   // how many of the creators that are running will fail
    // Without single flight, a bit for each value that a call may get besides `ready`: those being created and, if the
    // cache promises too little to say which one it has now, all that the key has had.
    std::uint64_t possible = 0;
    std::uint64_t invalidated = 0;  // a bit for each running creation that must not be kept
    bool taken_early = false;       // a waiter has the pending value, which is right only if that is then invalidated

    friend bool operator==(const Slot&, const Slot&) = default;
  };

  struct State {
    check::Features features = 0;
    std::int64_t capacity = 0;
    std::int32_t reserved = 0;  // creations under way that may evict to make room
    bool trimmed = true;        // the last change was made alone, and must have left no excess
    bool has_invalidations = false;
    std::array<Slot, detail::key_limit> slots{};

    friend bool operator==(const State&, const State&) = default;
  };

  static std::vector<check::Feature> features() { return check::detail::list_features<detail::DeclaredFeature>(); }
  static void generate(check::Program& program, const check::Shape& shape, engine::Random& random);
  static check::Alphabet alphabet(check::Features features);
  static bool complete(check::Program& program);

  static State initial(const check::Config& config);
  static void step(const State& state, const check::Call& call, const check::Result& result, check::Next<State>& next);
  static std::uint64_t hash(const State& state);
  static bool reads_only(const check::Call& call, const check::Result& result);

  static std::string text(const check::Config& config);
  static std::string text(const check::Call& call);
  static std::string text(const check::Call& call, const check::Result& result);
};

}  // namespace stressprim::cache
