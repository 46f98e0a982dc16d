// BASE or HEAD of a gate.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <stressprim/scenarios/runner/run/bench.hpp>
#include <stressprim/scenarios/runner/session.hpp>

namespace stressprim::runner {

// How long a side runs before the other's turn.
struct Slice {
  engine::Nanoseconds length = 0;
  bool has_latency = false;
  std::uint64_t iterations = 0;  // for each thread of a Google Benchmark, in place of the length
  int first_cpu = -1;            // where a Google Benchmark starts
};

// One side's half of a pair. Both calls throw Refusal.
class SliceSource {
 public:
  virtual ~SliceSource() = default;
  virtual Measurement measure(const Slice& slice) = 0;
  virtual void finish() {}

  std::vector<std::string> warnings;  // about how the code was built
};

class GateSide {
 public:
  struct Plan {
    std::vector<engine::CaseGroup> groups;
    std::string rejection;  // why it makes no cases of the selection, such as a name that it does not know
  };

  virtual ~GateSide() = default;

  // Remembers the cases for `find`.
  Plan plan(const engine::Selection& selection);
  // This side's own description of a case; null if it has no such case.
  [[nodiscard]] const engine::CaseSpec* find(const std::string& id) const;
  // The file with a case's timed code; empty if the side does not say.
  [[nodiscard]] std::string module_of(const std::string& id) const;

  // These take a case that `find` gave, and throw Refusal.
  [[nodiscard]] virtual std::unique_ptr<SliceSource> open(const engine::CaseSpec& spec) = 0;
  [[nodiscard]] virtual results::Case simulate(const engine::CaseSpec& spec) const = 0;

  // A Google Benchmark program gives one slice for each process.
  [[nodiscard]] virtual bool is_program() const { return false; }
  [[nodiscard]] virtual bool takes_iterations() const { return false; }
  // Empty unless the side is one.
  [[nodiscard]] virtual std::string plugin() const { return {}; }

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const results::Context& context() const { return context_; }

 protected:
  explicit GateSide(std::string label) : label_(std::move(label)) {}
  // It fills `modules_`.
  virtual Plan make_plan(const engine::Selection& selection) = 0;

  std::string label_;
  results::Context context_;
  std::map<std::string, std::string> modules_;

 private:
  std::map<std::string, engine::CaseSpec> cases_;
};

// Both throw BadInput, with the label, if the file cannot serve.

// A stressprim of any release, or a plugin for this one.
std::unique_ptr<GateSide> stressprim_side(const std::string& label, const std::string& file,
                                          const ParsedOptions& parsed);
// Null if the file is no Google Benchmark program.
std::unique_ptr<GateSide> benchmark_side(const std::string& label, const std::string& file, const std::string& filter,
                                         engine::Nanoseconds timeout);

}  // namespace stressprim::runner
