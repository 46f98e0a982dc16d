// One case, set up in this process and ready to be measured again and again.
#pragma once

#include <stressprim/results/report.hpp>
#include <stressprim/scenarios/engine/pass.hpp>
#include <stressprim/scenarios/engine/selection.hpp>

namespace stressprim::cli {

// One repetition, with what it adds to its case.
struct Measurement {
  results::Repetition repetition;
  std::map<std::string, results::Histogram> latency_ns;
  double achieved_rate = 0;  // turns of the timetable a second, under --rate
  std::uint64_t turns_missed = 0;
};

class Bench {
 public:
  // Throws BadInput if the catalog does not have the case.
  Bench(const engine::Catalog& catalog, const engine::CaseSpec& spec, bool pin);

  // A pass for throughput and, if asked, another for latency. Under a rate one pass gives both.
  Measurement measure(engine::Nanoseconds duration, bool latency, const engine::Watch& watch);

 private:
  engine::PassResult pass(engine::Nanoseconds duration, double rate, bool timed, const engine::Watch& watch);
  std::optional<double> round_trip();

  const engine::Scenario* scenario_;
  const engine::Binding* binding_;
  double rate_;
  engine::Inputs inputs_;
  engine::Setup setup_;
  bool pinned_;
  bool warm_;
  engine::Workers workers_;
};

}  // namespace stressprim::cli
