// Looks for failing schedules of a whole program, or of generated ones.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/check/detail/contract.hpp>
#include <stressprim/scenarios/explore/graph_search.hpp>

namespace stressprim::explore {

// The search ends at whichever limit comes first.
struct SearchPlan {
  std::uint64_t seed = 1;
  std::size_t most_threads = max_threads;
  std::chrono::nanoseconds duration = std::chrono::nanoseconds::max();
  std::uint64_t schedules = UINT64_MAX;
  std::optional<check::Program> only_program;
  std::vector<RaceRule> race_rules;
  bool keep_going = false;
  bool exhaustive = false;
  std::size_t most_calls = 0;  // of the programs of an exhaustive search; with 0, as many as `schedules` allows
  bool warm = false;           // see Conditions
  Part part;
  // Told now and then how far an exhaustive search has got: its schedules, and how many it may have in all.
  std::function<void(double done, double estimate)> on_progress = [](double, double) {};
};

struct SearchResult {
  std::uint64_t programs = 0;
  std::uint64_t schedules = 0;
  std::uint64_t unfinished_schedules = 0;  // reached the limit on steps
  std::uint64_t stale_schedules = 0;       // had a stale read
  std::uint64_t concurrent_frees = 0;
  std::uint64_t steps = 0;
  std::uint32_t most_threads = 1;  // at once
  std::size_t threads_wanted = 0;  // by a program that was left out for having more than the plan allows
  unsigned limits = 0;             // of Limit, that any schedule met
  std::chrono::duration<double> elapsed{};
};

// Where generated programs come from. A whole program has none.
struct Generator {
  const check::Contract* contract = nullptr;
  check::Features features = 0;
};

class Search {
 public:
  // Given each failure that counts. False ends the search.
  using OnFailure = std::function<bool(const Witness&)>;

  virtual ~Search() = default;

  // Throws engine::Unsupported if the code does what cannot be explored.
  virtual void run(const OnFailure& on_failure) = 0;
  // Adds what only this kind of search has to say.
  virtual void conclude(results::Case& result) = 0;
  [[nodiscard]] const SearchResult& result() const { return result_; }

 protected:
  Search(Judge& judge, Generator generator, const SearchPlan& plan)
      : judge_(judge), generator_(generator), plan_(plan) {}

  [[nodiscard]] bool goes_on() const;
  void tally(const Outcome& outcome);
  void read_clock() { result_.elapsed = std::chrono::steady_clock::now() - start_; }
  // The clock stands still meanwhile.
  bool report(const Witness& witness, const OnFailure& on_failure);

  Judge& judge_;
  Generator generator_;
  const SearchPlan& plan_;
  SearchResult result_;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::unique_ptr<Search> make_sampled_search(Judge& judge, Generator generator, const SearchPlan& plan);
std::unique_ptr<Search> make_exhaustive_search(Judge& judge, Generator generator, const SearchPlan& plan);

// A failure of the same kind with as few calls, threads and switches as a bounded effort finds.
Witness shrink(Judge& judge, Generator generator, Witness witness);

}  // namespace stressprim::explore
