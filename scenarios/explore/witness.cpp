#include <algorithm>
#include <array>
#include <span>
#include <sstream>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/witness.hpp>

namespace stressprim::explore {
namespace {

[[noreturn]] void refuse_damaged() { throw engine::BadInput("the recorded schedule is damaged"); }

constexpr std::array<std::string_view, 3> reuse_names{"quarantine", "reuse", "reuse-oldest"};
constexpr std::array<std::string_view, 2> fence_names{"unfenced", "fenced"};
// More would let a damaged report run for hours.
constexpr std::uint32_t most_ignored = 1 << 20;

std::size_t read_one_of(std::istream& in, std::span<const std::string_view> names) {
  std::string word;
  in >> word;
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) refuse_damaged();
  return static_cast<std::size_t>(found - names.begin());
}

// "name=N", or nothing for 0.
std::uint32_t read_count(std::istream& in, std::string_view name) {
  if (in.eof() || (in >> std::ws).peek() != name.front()) return 0;
  std::string word;
  std::uint32_t count = 0;
  if (!(std::getline(in, word, '=') >> count) || word != name || count > most_ignored) refuse_damaged();
  return count;
}

}  // namespace

std::string encode(const Schedule& schedule) {
  std::ostringstream out;
  const Conditions& conditions = schedule.conditions;
  out << reuse_names[static_cast<std::size_t>(conditions.reuse)] << ' ' << fence_names[conditions.fence_calls];
  if (conditions.ignored_slices != 0) out << " slices=" << conditions.ignored_slices;
  if (conditions.ignored_yields != 0) out << " yields=" << conditions.ignored_yields;
  for (const auto& [moment, is_switch, value] : schedule.departures) {
    out << ' ' << unsigned{moment.actor} << '.' << moment.turn << (is_switch ? '>' : '=') << value;
  }
  return out.str();
}

Schedule decode_schedule(std::string_view text) {
  std::istringstream in{std::string(text)};
  Schedule schedule;
  schedule.conditions.reuse = static_cast<Reuse>(read_one_of(in, reuse_names));
  schedule.conditions.fence_calls = read_one_of(in, fence_names) != 0;
  schedule.conditions.ignored_slices = read_count(in, "slices");
  schedule.conditions.ignored_yields = read_count(in, "yields");
  while (!in.eof()) {
    unsigned actor = 0;
    char dot = 0;
    std::uint32_t turn = 0;
    char sign = 0;
    unsigned value = 0;
    in >> actor >> dot >> turn >> sign >> value;
    if (in.fail() || actor >= max_actors || dot != '.' || (sign != '>' && sign != '=')) refuse_damaged();
    schedule.departures.push_back({{static_cast<ActorId>(actor), turn}, sign == '>', value});
  }
  return schedule;
}

}  // namespace stressprim::explore
