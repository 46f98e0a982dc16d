// Whether a command may write its output where it was told to.
#pragma once

#include <string>
#include <vector>

namespace stressprim::runner {

// Notes a file that no output of this process may replace, for readers that do not know the output.
void protect_input(const std::string& path);

// Throws BadInput if the output is one of `inputs`, a protected file, standard input, a program or a library. Throws
// OutputError if it cannot be written.
void check_output(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace stressprim::runner
