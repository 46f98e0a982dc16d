// Where a command's output, its text and its warnings go.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace stressprim::cli {

// Notes a file that no output of this process may replace, for readers that do not know the output.
void protect_input(const std::string& path);

// Throws BadInput if the output is one of `inputs`, a protected file, standard input, a program or a library. Throws
// OutputError if it cannot be written.
void check_output(const std::string& output, const std::vector<std::string>& inputs);

// Where text for people goes: standard output, unless the command's output does.
std::FILE* screen_beside(const std::string& output);

void print_warning(const std::string& warning);

}  // namespace stressprim::cli
