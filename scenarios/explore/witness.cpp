#include <sstream>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/explore/witness.hpp>

namespace stressprim::explore {
namespace {

[[noreturn]] void refuse_damaged() { throw engine::BadInput("the recorded schedule is damaged"); }

bool read_either(std::istream& in, std::string_view yes, std::string_view no) {
  std::string word;
  if (!(in >> word) || (word != yes && word != no)) refuse_damaged();
  return word == yes;
}

}  // namespace

std::string encode(const Schedule& schedule) {
  std::ostringstream out;
  out << (schedule.conditions.reuse_memory ? "reuse" : "quarantine")
      << (schedule.conditions.fence_calls ? " fenced" : " unfenced");
  for (const auto& [moment, is_switch, value] : schedule.departures) {
    out << ' ' << unsigned{moment.actor} << '.' << moment.turn << (is_switch ? '>' : '=') << value;
  }
  return out.str();
}

Schedule decode_schedule(std::string_view text) {
  std::istringstream in{std::string(text)};
  Schedule schedule;
  schedule.conditions.reuse_memory = read_either(in, "reuse", "quarantine");
  schedule.conditions.fence_calls = read_either(in, "fenced", "unfenced");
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
