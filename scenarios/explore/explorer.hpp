// Explores one implementation and says what came of it, as parts of a report.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/engine/catalog.hpp>
#include <stressprim/scenarios/explore/search.hpp>
#include <stressprim/scenarios/explore/twin.hpp>

namespace stressprim::explore {

struct Target {
  std::string primitive;
  std::string implementation;
  std::filesystem::path contract_module;  // the plugin that registers the primitive
  std::filesystem::path subject_module;   // the one that registers the implementation; its twin is explored
};

// One in a process, never destroyed. All throw engine::Unsupported for code that cannot be explored, and the
// constructor engine::BadInput for a twin of another build.
class Explorer {
 public:
  using Watch = std::function<void(bool progressed)>;

  explicit Explorer(const Target& target);

  // Fills in a case's status, reason, failure, warnings and counters, and what was left unchecked. A failure is shrunk.
  results::Case explore(const SearchPlan& plan, const Watch& watch);

  struct Repeat {
    std::string schedule_hash;
    std::optional<results::Failure> failure;
  };
  // Follows the `replay` of a failure as far as it applies. Throws engine::BadInput if it is damaged.
  Repeat replay(const std::string& program, const std::string& schedule, const Watch& watch);

  // Throws engine::BadInput unless this implementation can run the program.
  [[nodiscard]] check::Program decode_program(const std::string& text) const;

 private:
  Repeat trace(const Witness& witness);
  results::Failure describe(const Witness& witness, const Outcome& outcome);

  engine::Catalog plain_;
  engine::Catalog instrumented_;
  Twin twin_;
  ProgramTrial trial_;
};

}  // namespace stressprim::explore
