#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stressprim/scenarios/engine/suggest.hpp>

namespace stressprim::engine {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) best = std::min(best, cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

BadInput unknown_name(std::string_view what, std::string_view name, std::vector<std::string> known) {
  constexpr std::size_t longest_quoted = 100;
  name = name.substr(0, longest_quoted);
  std::set<std::string> seen;
  std::erase_if(known, [&](const std::string& candidate) { return !seen.insert(candidate).second; });

  std::string message = fmt::format("unknown {} '{}'", what, name);
  if (known.empty()) return BadInput(message + "; there is none to choose from");
  const auto distance = [&](const std::string& candidate) {
    const bool part = name.size() > 2 && candidate.find(name) != std::string::npos;
    return part ? 1 : edit_distance(name, candidate);
  };
  const std::string& nearest = *std::min_element(
      known.begin(), known.end(), [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
  message += distance(nearest) <= nearest.size() / 2 ? fmt::format("; did you mean '{}'?", nearest) : ".";
  return BadInput(fmt::format("{} The choices are: {}", message, fmt::join(known, ", ")));
}

}  // namespace stressprim::engine
