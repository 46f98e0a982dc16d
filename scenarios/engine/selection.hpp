// What a user asked for, and the cases that it stands for.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <stressprim/scenarios/engine/catalog.hpp>
#include <stressprim/scenarios/engine/inputs.hpp>

namespace stressprim::engine {

inline constexpr std::size_t default_threads = 2;
inline constexpr std::size_t max_cases = 100'000;

// An empty member means all, or the default.
struct Selection {
  std::string primitive;
  std::string scenario;
  std::vector<std::string> implementations;
  std::vector<std::size_t> threads;
  std::map<std::string, std::vector<std::string>> settings;
  std::vector<double> rates;
  InputFile input;
  std::uint64_t seed = 1;
};

struct CaseSpec {
  std::string id;
  std::string primitive;
  std::string scenario;
  std::string implementation;
  std::string kind;
  std::string version;  // of a peer
  std::size_t threads = 0;
  Params params;
  double rate = 0;
  std::uint64_t seed = 1;
  InputFile input;
  ParsedInput parsed_input;
  std::string skip_reason;  // empty if the case can run
};

// Cases that differ only in the implementation. They are measured together and never split over shards.
using CaseGroup = std::vector<CaseSpec>;

// Each throws BadInput for an unknown name or a value out of range.
std::vector<const Registered<Primitive>*> select_primitives(const Catalog& catalog, const std::string& name);
std::vector<const Registered<Scenario>*> select_scenarios(const Catalog& catalog, const Selection& selection);
std::vector<const Registered<Implementation>*> select_implementations(const Catalog& catalog,
                                                                      const Selection& selection);

// Throws BadInput above `max_cases`.
void check_case_count(std::size_t count);

// Multiplies the lists out, and parses the input.
std::vector<CaseGroup> plan_cases(const Catalog& catalog, const Selection& selection, Inputs& inputs);

}  // namespace stressprim::engine
