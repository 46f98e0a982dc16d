// A fault in a report's words: its stacks, the memory that it is about, and whose fault it may be.
#pragma once

#include <map>
#include <string>
#include <utility>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/explore/runtime/outcome.hpp>
#include <stressprim/scenarios/symbols/symbols.hpp>

namespace stressprim::explore {

// Short names for what steps act on: "count", "block(pool.cpp:12)+40" or "local(main)". Where one would stand for two
// things, the later is numbered.
class ObjectNames {
 public:
  ObjectNames(const Trace& trace, symbols::Symbols& symbols) : trace_(trace), symbols_(symbols) {}
  std::string operator()(const TracedStep& traced);

 private:
  const Trace& trace_;
  symbols::Symbols& symbols_;
  std::map<std::string, std::map<std::uintptr_t, std::size_t>> numbers_;  // by origin, and then by address
};

// Whether the harness allocates here, for the user's class itself.
bool makes_object_under_test(const std::vector<results::Frame>& stack);

// All but the steps and how to replay it. The trace may be empty.
results::Failure explain(const Fault& fault, const Trace& trace, symbols::Symbols& symbols);

// Throws engine::Unsupported, with the reason and the calls that led there, if the code could not be explored.
void require_supported(const Outcome& outcome, symbols::Symbols& symbols);

}  // namespace stressprim::explore
