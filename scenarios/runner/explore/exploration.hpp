// The explorer, as `explore` and `replay` drive it for one implementation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/engine/catalog.hpp>
#include <stressprim/scenarios/runner/session.hpp>

namespace stressprim::runner {

inline constexpr engine::Nanoseconds default_exploration_time = 5'000'000'000;

// Whichever is reached first ends an exploration; with neither, it takes the default time.
struct Budget {
  std::optional<engine::Nanoseconds> duration;
  std::optional<std::uint64_t> schedules;
};

// Throws BadInput in a build that has a sanitizer, and HarnessError if the installation lacks it.
std::filesystem::path explorer_program();

// Why exploring does not apply to the implementation, whose case is then skipped; empty if it does.
std::string reason_to_skip(const engine::Catalog& catalog,
                           const engine::Registered<engine::Implementation>& implementation);

// The reason and the remedy if the module has no twin; otherwise empty.
std::string missing_twin(const engine::Module& module);

// Adds the case to the report, where a failure gets the command that replays it and a pass what it does not cover.
void add_explored(Session& session, results::Case explored);

class Exploration {
 public:
  // `subject` names the implementation, and takes the results.
  Exploration(const engine::Catalog& catalog, results::Case& subject, engine::Nanoseconds timeout);

  // Explores generated programs. A failure is confirmed in a fresh process.
  void explore(const Budget& budget);

  // Follows the schedule of a failure and, if nothing fails then, explores its program afresh.
  void replay(const results::Failure& recorded);

  // Replaces this process with an explorer that replays the failure, so that a debugger is in the right one.
  [[noreturn]] void become_replay(const results::Failure& recorded) const;

 private:
  struct Repeat {
    bool applies;  // every step was as recorded
    std::optional<results::Failure> failure;
  };

  void attempt(const std::function<void()>& work);
  [[nodiscard]] Repeat repeat(const results::Failure& recorded) const;
  void search_and_confirm(const Budget& budget, const std::optional<std::string>& program);
  [[nodiscard]] Json target() const;
  [[nodiscard]] Json replay_arguments(const results::Failure& recorded) const;
  [[nodiscard]] results::Case search(const Budget& budget, const std::optional<std::string>& program) const;
  void confirm();
  void name_plugins(results::Failure& failure) const;

  results::Case& subject_;
  const engine::Module& contract_module_;
  const engine::Module& subject_module_;
  engine::Nanoseconds timeout_;
};

}  // namespace stressprim::runner
