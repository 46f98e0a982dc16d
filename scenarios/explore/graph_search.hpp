// Runs each execution of one program once.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include <stressprim/scenarios/explore/graph/revisits.hpp>
#include <stressprim/scenarios/explore/judge.hpp>
#include <stressprim/scenarios/explore/witness.hpp>

namespace stressprim::explore {

// Of a search that several processes share, counted from 0.
struct Part {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
};

class GraphSearch {
 public:
  struct Run {
    const Outcome& outcome;
    bool is_common;  // to all parts, as the first few are
    bool is_own;     // for one part only, which counts it
    bool has_mixed_sizes;
    std::optional<Witness> witness;  // if it has failed
  };
  // False ends the search.
  using Look = std::function<bool(const Run&)>;

  GraphSearch(Judge& judge, const check::Program& program, const Conditions& conditions, Part part = {});

  // Whether it came to the end. It may have to start again, and then first calls `forget`. Throws engine::Unsupported.
  bool run(const Look& look, const std::function<void()>& forget);
  // Parts cover everything between them if this is the same for all.
  [[nodiscard]] std::uint64_t split_hash() const { return split_hash_; }

  // How many runs the whole search has, from those that `goes_on` allows; 0 if they were too few.
  double estimate(engine::Random& random, const std::function<bool()>& goes_on) const;

 private:
  enum class Step { completed, start_again };

  Step complete(Graph& graph);
  void add_events(Graph& graph, const GuidedRun& run);
  Witness make_witness(const Graph& graph);
  bool visit(Graph& graph, unsigned depth);
  double probe(engine::Random& random, const std::function<bool()>& goes_on);

  Judge& judge_;
  const check::Program& program_;
  Part part_;
  Plan plan_;
  const Look* look_ = nullptr;
  const Outcome* outcome_ = nullptr;
  Revisits revisits_;
  std::vector<Stamp> stamps_;  // of the last run's events
  std::vector<std::uint32_t> locations_;
  std::uint64_t dealt_ = 0;
  std::uint64_t split_hash_ = 0;
  bool starts_again_ = false;
};

}  // namespace stressprim::explore
