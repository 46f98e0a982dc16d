// One column of a table, as people and spreadsheets save them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <stressprim/scenarios/engine/detail/input.hpp>

namespace stressprim::cache {

// How many lines are looked at to learn a file's layout.
inline constexpr std::size_t sample_lines = 32;

// Whether a file's first lines are a row of names above rows with numbers.
bool looks_like_table(const std::vector<std::string>& sample);

// Passes on each row's trimmed cell. `column` is a name, a number from 1, or empty for a table of one column. `header`
// is "yes", "no" or "auto". Throws BadInput.
void read_column(engine::Lines& lines, std::string_view column, std::string_view header,
                 const std::function<void(std::string_view)>& take);

}  // namespace stressprim::cache
