// Numbers as people type them. Each function throws BadInput, quoting the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <stressprim/scenarios/engine/detail/params.hpp>
#include <stressprim/scenarios/engine/detail/probe.hpp>

namespace stressprim::engine {

// "1500", "1.5k", "2M", "1e6"; Ki, Mi and Gi are powers of two.
double parse_number(std::string_view text, double min, double max);
std::int64_t parse_integer(std::string_view text, double min, double max);

// "250us", "100ms", "1.5s", "2m", "1h": from a microsecond to a year.
Nanoseconds parse_duration(std::string_view text);

// Of the parameter's type, in its range or among its choices.
Value parse_value(const Parameter& parameter, std::string_view text);

// The shortest text that parses back to the same.
std::string to_string(const Value& value);
std::string duration_to_string(Nanoseconds duration);

}  // namespace stressprim::engine
