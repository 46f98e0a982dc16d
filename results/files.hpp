// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace stressprim::results {

// Throws InputError if the file cannot be read or is larger than `max_bytes`. A pipe or a device may be endless, so one
// that is not text is refused at once.
[[nodiscard]] std::string read_file(const std::string& path, std::size_t max_bytes);

// Whether the target is a pipe, a terminal, a device or one of this process's open files (/dev/stdout). Writing to a
// stream cannot be taken back, so a report goes there once, at the end, not after each case.
[[nodiscard]] bool is_stream(const std::string& path);

// Throws the OutputError that `write_file` would. It changes nothing.
void check_writable(const std::string& path);

// Replaces a file atomically, keeping its permissions and any symbolic link to it, or writes to a stream. Throws
// OutputError, and then leaves a file as it was.
void write_file(const std::string& path, std::string_view content);

}  // namespace stressprim::results
