// What `explore` and `replay` print.
#pragma once

#include <stressprim/cli/session.hpp>

namespace stressprim::cli {

// Prints the case and adds it to the report, where a failure gets the command that replays it.
void announce_explored(Session& session, results::Case explored);

// Says what no pass covers, if anything passed.
void announce_limits(Session& session);

}  // namespace stressprim::cli
