// Reports and their parts as JSON.
#pragma once

#include <string>

#include <stressprim/results/json/document.hpp>
#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// The text of a report file. A number that is not finite is left out, and bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string to_json(const Report& report);

// Parts are one line with no line end, to go over a pipe or into a larger message.
[[nodiscard]] std::string to_json(const Context& context);
[[nodiscard]] std::string to_json(const Case& one);
[[nodiscard]] std::string to_json(const Failure& failure);
[[nodiscard]] std::string to_json(const Repetition& repetition);
[[nodiscard]] std::string to_json(const Histogram& histogram);

// Unknown keys are ignored; anything else that is wrong is an InputError.
//
//   const JsonDocument message("a child process", line);
//   Case finished = read_case(message.root());
[[nodiscard]] Report read_report(Field json);
[[nodiscard]] Context read_context(Field json);
[[nodiscard]] Case read_case(Field json);
[[nodiscard]] Failure read_failure(Field json);
[[nodiscard]] Repetition read_repetition(Field json);
[[nodiscard]] Histogram read_histogram(Field json);

// Reads a report file, ours or Google Benchmark's. To save one: `write_file(path, to_json(report))`.
[[nodiscard]] Report load_report(const std::string& path);
// The same from a file's text; `name` stands for it in messages.
[[nodiscard]] Report parse_report(const std::string& name, std::string text);

}  // namespace stressprim::results
