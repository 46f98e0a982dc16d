// The rounds of one `stress` case, which run in a child process.
#pragma once

#include <string>

#include <stressprim/cli/case_process.hpp>
#include <stressprim/cli/serve.hpp>

namespace stressprim::cli {

struct Stressed {
  results::Case result;
  std::string history;  // of a failure, in columns
};

// Throws Refusal and Interrupted, as Child does.
Stressed ask_stress(const Launch& launch, const engine::CaseSpec& spec, engine::Nanoseconds duration,
                    std::optional<engine::Nanoseconds> patience);

// The child's side.
Json answer_stress(Server& server, const Json& arguments);

}  // namespace stressprim::cli
