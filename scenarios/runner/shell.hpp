// For the commands that a report offers to repeat a failure.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace stressprim::runner {

// One argument as it would be typed into a shell.
inline std::string shell_quoted(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./:=,+%@").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace stressprim::runner
