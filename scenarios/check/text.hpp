// Programs and histories for people to read.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <stressprim/scenarios/check/detail/contract.hpp>
#include <stressprim/scenarios/check/linearizability.hpp>

namespace stressprim::check {

// With the allocation that was made to fail, if any.
std::string to_text(const Contract& contract, const Call& call);

// What a call that has ended gave.
std::string result_text(const Contract& contract, const Event& event);

// ", in push(1) on thread 0", for the end of a message.
std::string during_text(const Contract& contract, const Event& event);

// A line for each list of calls.
std::string to_text(const Contract& contract, const Program& program);

// A column for each thread, with time running down. The event `marked` is pointed out as impossible.
std::string to_columns(const Contract& contract, const History& history, std::optional<std::size_t> marked = {});
// The same, under a line for the configuration.
std::string to_text(const Contract& contract, const History& history, std::optional<std::size_t> marked = {});

// One sentence that names the impossible result.
std::string to_sentence(const Contract& contract, const Counterexample& counterexample);

}  // namespace stressprim::check
