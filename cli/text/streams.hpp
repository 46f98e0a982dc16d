// The standard streams, which may be closed or full.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace stressprim::cli {

// Call it before any file is opened, or that file could take the number of a closed stream.
void prepare_standard_streams();

// Text for people. A failure stops no work: `check_standard_output` reports it, and one on standard error is ignored.
void print_text(std::FILE* stream, std::string_view text);

// Where text for people goes: standard output, unless the command's output does.
std::FILE* screen_beside(const std::string& output);

void print_warning(const std::string& warning);

// Throws OutputError if anything that went to standard output was lost.
void check_standard_output();

}  // namespace stressprim::cli
