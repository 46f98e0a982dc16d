// The requests that a child process answers.
#pragma once

#include <stressprim/cli/serve.hpp>

namespace stressprim::cli {

// "context", "plan", "open" and "measure" are the versioned protocol; the others are only for this same program.
Server::Handlers request_handlers();

}  // namespace stressprim::cli
