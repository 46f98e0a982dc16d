// Google Benchmark's JSON, of any version, as a report: a case for each name, and a repetition for each of its rows.
#pragma once

#include <string>

#include <stressprim/results/json/document.hpp>
#include <stressprim/results/report/report.hpp>

namespace stressprim::results {

// The library writes bare NaN and Infinity, which are not JSON. This turns them into null, and moves no line.
[[nodiscard]] std::string null_for_non_finite(std::string text);

[[nodiscard]] Report import_gbench(Field json);

}  // namespace stressprim::results
