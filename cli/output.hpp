// Where a command's output, its text and its warnings go.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace stressprim::cli {

// Throws BadInput if the output is one of the inputs, and OutputError if it cannot be written.
void check_output(const std::string& output, const std::vector<std::string>& inputs);

// Where text for people goes: standard output, unless the command's output does.
std::FILE* screen_beside(const std::string& output);

void print_warning(const std::string& warning);

}  // namespace stressprim::cli
