#include <algorithm>
#include <map>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/explanation.hpp>
#include <stressprim/scenarios/explore/graph_search.hpp>

namespace stressprim::explore {
namespace {

// Graphs this far from the root are dealt out to the parts, with all that is below them.
constexpr unsigned split_depth = 3;
constexpr unsigned most_depth = 2'000;

[[noreturn]] void refuse_unrepeatable() {
  throw engine::Unsupported(
      "the same choices did not lead to the same steps: its threads affect each other through something that the "
      "explorer does not see, such as a file, random numbers or a library that is not instrumented");
}

[[noreturn]] void refuse_endless() {
  throw engine::Unsupported(
      "an execution is too long for an exhaustive search. A loop that waits must not write to shared memory in each "
      "round, nor poll under a lock while it counts rounds or watches the clock");
}

std::uint64_t hash_of(const Graph& graph) {
  std::uint64_t hash = 0;
  for (Stamp stamp = 0; stamp < graph.size(); ++stamp) {
    const Graph::Node& node = graph[stamp];
    for (const std::uint64_t part : {node.from, node.place, std::uint32_t{node.actor}, std::uint32_t{node.variant}}) {
      hash = engine::mix(hash + part);
    }
  }
  return hash;
}

}  // namespace

GraphSearch::GraphSearch(Judge& judge, const check::Program& program, const Conditions& conditions, Part part)
    : judge_(judge), program_(program), part_(part), plan_{{conditions}} {
  plan_.schedule.conditions.guided = true;
  plan_.schedule.conditions.racy_places = judge.racy_places();
}

bool GraphSearch::run(const Look& look, const std::function<void()>& forget) {
  look_ = &look;
  while (true) {
    Graph graph;
    dealt_ = split_hash_ = 0;
    if (visit(graph, 0)) return true;
    if (!std::exchange(starts_again_, false)) return false;
    forget();
  }
}

bool GraphSearch::visit(Graph& graph, unsigned depth) {
  if (depth == most_depth) refuse_endless();
  const bool is_own = depth > split_depth || dealt_++ % part_.count == part_.index;
  if (depth <= split_depth && part_.count > 1) split_hash_ = engine::mix(split_hash_ + hash_of(graph));
  if (depth == split_depth && !is_own) return true;

  const Stamp base = graph.size();
  const std::uint32_t locations = graph.locations();
  if (complete(graph) == Step::start_again) return starts_again_ = true, false;
  Run run{*outcome_, depth < split_depth, is_own, !plan_.schedule.script.wide_locations.empty()};
  if (outcome_->ending == Ending::failed) run.witness = make_witness(graph);
  if (!(*look_)(run) || !revisits_.for_each_child(graph, base, [&](Graph& child) { return visit(child, depth + 1); })) {
    return false;
  }
  graph.drop_locations(locations);
  return true;
}

GraphSearch::Step GraphSearch::complete(Graph& graph) {
  Script& script = plan_.schedule.script;
  order_by_stamps(graph, stamps_);
  write_cues(graph, stamps_, script.cues);
  script.short_loops.clear();
  while (true) {
    outcome_ = &judge_.perform(program_, plan_);
    require_supported(*outcome_, judge_.executor().symbols());
    // Either changes which steps are events.
    if (plan_.schedule.conditions.racy_places != judge_.racy_places()) {
      plan_.schedule.conditions.racy_places = judge_.racy_places();
      return Step::start_again;
    }
    if (outcome_->ending != Ending::run_again) break;
    if (outcome_->run.wide_location.size != 0) {
      script.wide_locations.push_back(outcome_->run.wide_location);
      return Step::start_again;
    }
    script.short_loops.push_back(outcome_->run.short_loop);
  }
  if (outcome_->ending == Ending::out_of_steps) refuse_endless();
  add_events(graph, outcome_->run);
  return Step::completed;
}

// The run has its own numbers for events and locations. A failure may end it before the script does.
void GraphSearch::add_events(Graph& graph, const GuidedRun& run) {
  if (run.left_script && outcome_->ending != Ending::failed) refuse_unrepeatable();
  constexpr std::uint32_t unknown = UINT32_MAX;
  const std::size_t scripted = stamps_.size();
  locations_.assign(run.initial_values.size(), unknown);
  for (std::size_t number = 0; number < run.events.size() && !run.left_script; ++number) {
    Event event = run.events[number];
    if (number < scripted) {
      const Graph::Node& known = graph[stamps_[number]];
      if (known.value != event.value && outcome_->ending != Ending::failed) refuse_unrepeatable();
      if (event.is_access()) locations_[event.location] = known.location;
      continue;
    }
    if (event.is_access()) {
      std::uint32_t& location = locations_[event.location];
      if (location == unknown) location = graph.add_location(run.initial_values[event.location]);
      event.location = location;
    }
    if (event.from != no_event) event.from = stamps_[event.from];
    stamps_.push_back(graph.push(event));
  }
}

// In an order that is easier to follow, if that fails too.
Witness GraphSearch::make_witness(const Graph& graph) {
  Witness witness{program_, {outcome_->schedule.conditions, {}, plan_.schedule.script}, outcome_->fault};
  write_cues(graph, stamps_, witness.schedule.script.cues);
  std::vector<Stamp> calls;
  for (const Stamp number : outcome_->run.call_order) calls.push_back(stamps_[number]);
  Plan readable{witness.schedule};
  write_cues(graph, order_for_reading(graph, calls), readable.schedule.script.cues);
  const Outcome& again = judge_.perform(program_, readable);
  if (again.ending == Ending::failed && again.fault.kind == witness.fault.kind && !again.run.left_script) {
    witness.schedule = {again.schedule.conditions, {}, std::move(readable.schedule.script)};
    witness.fault = again.fault;
  }
  return witness;
}

double GraphSearch::estimate(engine::Random& random, const std::function<bool()>& goes_on) const {
  GraphSearch copy(judge_, program_, plan_.schedule.conditions);
  copy.plan_ = plan_;
  double sum = 0;
  double probes = 0;
  for (double runs = 0; (runs = copy.probe(random, goes_on)) != 0; ++probes) sum += runs;
  return probes == 0 ? 0 : sum / probes;
}

// Knuth's random path down the tree, in Chen's stratified form: at each depth, one graph of about each size stands for
// all of them.
double GraphSearch::probe(engine::Random& random, const std::function<bool()>& goes_on) {
  struct Sample {
    Graph graph;
    double weight = 0;
  };
  constexpr Stamp strata = 16;
  double runs = 0;
  std::map<Stamp, Sample> level{{0, {{}, 1}}};
  while (!level.empty()) {
    for (auto& [stratum, sample] : std::exchange(level, {})) {
      const Stamp base = sample.graph.size();
      if (!goes_on() || complete(sample.graph) == Step::start_again) return 0;
      const double weight = sample.weight;
      const Stamp whole = sample.graph.size() + 1;
      runs += weight;
      revisits_.for_each_child(sample.graph, base, [&](Graph& child) {
        Sample& chosen = level[child.size() * strata / whole];
        if (random.unit() * (chosen.weight += weight) < weight) chosen.graph = child;
        return true;
      });
    }
  }
  return runs;
}

}  // namespace stressprim::explore
