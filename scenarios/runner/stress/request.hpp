// The rounds of one `stress` case, which run in a child process.
#pragma once

#include <optional>

#include <stressprim/scenarios/runner/process/case_process.hpp>
#include <stressprim/scenarios/runner/process/serve.hpp>

namespace stressprim::runner {

// Throws Refusal and Interrupted, as Child does.
results::Case ask_stress(const Launch& launch, const engine::CaseSpec& spec, engine::Nanoseconds duration,
                         std::optional<engine::Nanoseconds> hang_timeout, bool scouts);

// The child's side.
Json answer_stress(Server& server, Field arguments);

}  // namespace stressprim::runner
