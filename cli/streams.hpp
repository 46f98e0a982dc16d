// The standard streams, which may be closed or full.
#pragma once

#include <cstdio>
#include <string_view>

namespace stressprim::cli {

// Call it before any file is opened, or that file could take the number of a closed stream.
void prepare_standard_streams();

// Text for people. A failure stops no work: `check_standard_output` reports it, and one on standard error is ignored.
void print_text(std::FILE* stream, std::string_view text);

// Throws OutputError if anything that went to standard output was lost.
void check_standard_output();

}  // namespace stressprim::cli
