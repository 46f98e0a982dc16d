// What a graph says of an actor that has stopped in a vain attempt to go on: at a lock that is held, or after a round
// of a loop that left it where it was, with memory as it knew it.
#pragma once

#include <stressprim/scenarios/explore/graph/graph.hpp>

namespace stressprim::explore {

// The first write since the one that was read or made, other than those of vain attempts.
Stamp overwriter_of(const Graph& graph, const Graph::Node& access);
// Null if the attempt has no read, or the actor has not stopped.
const Graph::Node* last_vain_read(const Graph& graph, ActorId actor);
// Whether no other actor could tell that the attempt was made.
bool is_invisible(const Graph& graph, ActorId actor);

// Whether it wrote to an atomic, and not merely because of a spurious event. Others may then look for its values
// anywhere.
bool shows_in_atomics(const Graph& graph, ActorId actor);

// Whether `event` comes after a write that has passed the actor by. What follows it can then neither be given to the
// actor's read nor disturb its round.
bool has_passed_by(const Graph& graph, Stamp event, ActorId actor);

enum class Wait {
  hopeless,  // trying again would change nothing, so the actor may be blamed for never going on
  unlucky,   // it might go on if it came in the middle of another's round
  outdated,  // it has not seen the last word
};
Wait wait_of(const Graph& graph, ActorId actor);

// A round was not in vain after all if another actor saw what it wrote and then undid, or wrote what it then replaced.
// Loops can do that to each other for ever.
enum class Disturbance { none, by_loop, by_progress };
Disturbance disturbance_of(const Graph& graph, ActorId actor);

}  // namespace stressprim::explore
