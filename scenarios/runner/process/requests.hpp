// The requests that a child process answers.
#pragma once

#include <stressprim/scenarios/runner/process/serve.hpp>

namespace stressprim::runner {

// "context", "plan", "open" and "measure" are the versioned protocol; the others are only for this same program.
Server::Handlers request_handlers();

}  // namespace stressprim::runner
