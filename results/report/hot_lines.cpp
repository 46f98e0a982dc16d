#include <algorithm>

#include <fmt/format.h>

#include <stressprim/results/report/hot_lines.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {

std::string describe(const HotLine& line) {
  constexpr std::size_t most_offsets = 6;
  std::vector<std::string> offsets;
  for (const std::uint64_t offset : line.offsets) offsets.push_back(std::to_string(offset));
  if (offsets.size() > most_offsets) offsets = {offsets.front() + " to " + offsets.back()};
  const bool is_mixed = 4 * std::min(line.false_sharing_transfers, line.transfers - line.false_sharing_transfers) >=
                        std::max<std::uint64_t>(line.transfers, 1);
  const char* kind = line.kind == "false-sharing" ? "false" : "true";
  return fmt::format("{:.0f}% of them, by {} sharing: {}, offset{} {}{}", 100 * line.share,
                     is_mixed ? "true and false" : kind, line.object, line.offsets.size() > 1 ? "s" : "",
                     join(offsets, ", "),
                     line.lines > 1 ? fmt::format(", and {} more like this line", line.lines - 1) : "");
}

std::string describe(const Place& place) {
  if (place.line == 0) return place.function;
  return fmt::format("{}:{} in {}", place.file.substr(place.file.rfind('/') + 1), place.line, place.function);
}

}  // namespace stressprim::results
