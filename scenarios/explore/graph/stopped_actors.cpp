#include <algorithm>

#include <stressprim/scenarios/explore/graph/stopped_actors.hpp>

namespace stressprim::explore {
namespace {

std::span<const Stamp> attempt_of(const Graph& graph, ActorId actor) {
  return graph.thread(actor).subspan(graph.waiting_from(actor));
}

bool is_waiting(const Graph& graph, Stamp stamp) {
  return stamp != no_event && graph[stamp].index >= graph.waiting_from(graph[stamp].actor);
}

bool changes_value(const Graph& graph, Stamp write) {
  const Graph::Node& node = graph[write];
  return node.value != graph.value_of(node.location, graph.write_at(node.location, node.place - 1));
}

// Another write may yet be put just before a store, but not before an update.
bool may_change_value(const Graph& graph, Stamp stamp) {
  return graph[stamp].kind == Event::write && (graph[stamp].update == Update::none || changes_value(graph, stamp));
}

Disturbance disturbance_by(const Graph& graph, Stamp stamp) {
  if (stamp == no_event) return Disturbance::by_loop;
  const Graph::Node& node = graph[stamp];
  if (is_waiting(graph, stamp)) return is_invisible(graph, node.actor) ? Disturbance::none : Disturbance::by_loop;
  const bool is_in_round = std::ranges::any_of(graph.thread(node.actor).subspan(node.index), [&](Stamp later) {
    return graph[later].kind == Event::spin && graph[later].count <= node.index;
  });
  return is_in_round ? Disturbance::by_loop : Disturbance::by_progress;
}

// Between a round's first and last writes to one location.
Disturbance disturbance_between(const Graph& graph, const Graph::Node& first, const Graph::Node& last) {
  std::uint32_t place = first.place - 1;
  while (is_waiting(graph, graph.write_at(first.location, place))) --place;
  const Stamp replaced = graph.write_at(first.location, place);
  const Word before = graph.value_of(first.location, replaced);
  Disturbance worst = before == last.value ? Disturbance::none : disturbance_by(graph, replaced);
  for (const Stamp access : graph.location(first.location).accesses) {
    const std::uint32_t at = graph.place_of(graph[access]);
    if (graph[access].actor != first.actor && at >= first.place && at < last.place &&
        (graph[access].kind == Event::write || graph[access].value != before))
      worst = std::max(worst, disturbance_by(graph, access));
  }
  return worst;
}

}  // namespace

Stamp overwriter_of(const Graph& graph, const Graph::Node& access) {
  const auto later = std::span(graph.location(access.location).writes).subspan(graph.place_of(access));
  const auto found = std::ranges::find_if(later, [&](Stamp write) { return !is_waiting(graph, write); });
  return found == later.end() ? no_event : *found;
}

const Graph::Node* last_vain_read(const Graph& graph, ActorId actor) {
  const auto attempt = attempt_of(graph, actor);
  const auto found =
      std::find_if(attempt.rbegin(), attempt.rend(), [&](Stamp one) { return graph[one].kind == Event::read; });
  return found == attempt.rend() ? nullptr : &graph[*found];
}

bool is_invisible(const Graph& graph, ActorId actor) {
  return std::ranges::none_of(attempt_of(graph, actor), [&](Stamp one) { return may_change_value(graph, one); });
}

bool shows_in_atomics(const Graph& graph, ActorId actor) {
  const auto attempt = attempt_of(graph, actor);
  return std::ranges::any_of(attempt,
                             [&](Stamp one) { return graph[one].is_atomic && may_change_value(graph, one); }) &&
         std::ranges::none_of(attempt, [&](Stamp one) { return graph[one].is_spurious(); });
}

bool has_passed_by(const Graph& graph, Stamp event, ActorId actor) {
  const Graph::Node* read = last_vain_read(graph, actor);
  const Stamp overwriter = read == nullptr ? no_event : overwriter_of(graph, *read);
  if (overwriter == no_event || !Graph::includes(graph.causes(event), graph[overwriter])) return false;
  const Graph::Node& write = graph[overwriter];
  return std::ranges::all_of(attempt_of(graph, actor), [&](Stamp one) {
    return !may_change_value(graph, one) || (graph[one].location == write.location && graph[one].place < write.place &&
                                             Graph::includes(graph.past(event), write));
  });
}

Wait wait_of(const Graph& graph, ActorId actor) {
  Wait wait = Wait::hopeless;
  for (const Stamp stamp : attempt_of(graph, actor)) {
    const Graph::Node& node = graph[stamp];
    if (node.is_spurious() || (node.is_access() && overwriter_of(graph, node) != no_event)) return Wait::outdated;
    if (node.kind != Event::read) continue;
    const std::vector<Stamp>& writes = graph.location(node.location).writes;
    if (is_waiting(graph, node.from) && graph[node.from].actor != actor && node.value != graph[writes.back()].value)
      return Wait::outdated;
    // Rounds that each take a lock and give it back only take turns.
    bool by_others = false;
    bool by_itself = false;
    for (const Stamp write : writes) {
      if (is_waiting(graph, write) && changes_value(graph, write))
        (graph[write].actor == actor ? by_itself : by_others) = true;
    }
    if (by_others && !by_itself) wait = Wait::unlucky;
  }
  return wait;
}

Disturbance disturbance_of(const Graph& graph, ActorId actor) {
  const auto attempt = attempt_of(graph, actor);
  Disturbance worst = Disturbance::none;
  std::vector<std::uint32_t> locations;
  for (const Stamp first : attempt) {
    const std::uint32_t location = graph[first].location;
    if (!may_change_value(graph, first) || std::ranges::count(locations, location) != 0) continue;
    locations.push_back(location);
    const auto last = std::find_if(attempt.rbegin(), attempt.rend(), [&](Stamp one) {
      return graph[one].location == location && may_change_value(graph, one);
    });
    worst = std::max(worst, disturbance_between(graph, graph[first], graph[*last]));
  }
  return worst;
}

}  // namespace stressprim::explore
