// BASE or HEAD of a gate: a stressprim of any release, or a plugin for this one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <stressprim/scenarios/runner/options.hpp>
#include <stressprim/scenarios/runner/process/case_process.hpp>

namespace stressprim::runner {

class GateSide {
 public:
  struct Plan {
    std::vector<engine::CaseGroup> groups;
    std::string objection;  // why it makes no cases of the selection, such as a name that it does not know
  };

  // Throws BadInput if the file cannot serve.
  GateSide(const std::string& role, const std::string& file, const Choices& choices);

  // Remembers the cases for `find`.
  Plan plan(const engine::Selection& selection);

  // This side's own description of a case; null if it has no such case.
  [[nodiscard]] const engine::CaseSpec* find(const std::string& id) const;

  // The file with a case's timed code; empty if the side does not say.
  [[nodiscard]] std::string module_of(const std::string& id) const;
  // Empty if the side is an executable.
  [[nodiscard]] const std::string& plugin() const { return plugin_; }

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const results::Context& context() const { return context_; }

 private:
  std::string label_;
  Launch launch_;
  std::string plugin_;
  results::Context context_;
  std::map<std::string, engine::CaseSpec> cases_;
  std::map<std::string, std::string> modules_;
};

}  // namespace stressprim::runner
