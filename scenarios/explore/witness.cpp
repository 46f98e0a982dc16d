#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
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

constexpr std::array<std::pair<std::string_view, bool Conditions::*>, 7> flags{
    {{"punctual", &Conditions::punctual},
     {"reorders", &Conditions::reorders},
     {"settled", &Conditions::settled},
     {"successor", &Conditions::successor},
     {"teardown", &Conditions::early_teardown},
     {"warm", &Conditions::warm},
     {"guided", &Conditions::guided}}};
constexpr int wide_size_bits = 8;

void read_condition(std::istream& in, Schedule& schedule) {
  Conditions& conditions = schedule.conditions;
  std::string name;
  std::uint64_t value = 0;
  if (!(std::getline(in, name, '=') >> value)) refuse_damaged();
  const auto at_most = [&](std::uint32_t most) {
    if (value > most) refuse_damaged();
    return static_cast<std::uint32_t>(value);
  };
  const auto* flag = std::ranges::find(flags, name, &decltype(flags)::value_type::first);
  if (flag != flags.end()) {
    conditions.*flag->second = at_most(1) != 0;
  } else if (name == "wide") {
    const auto size = static_cast<std::uint8_t>(value);
    if (!std::has_single_bit(size) || size > sizeof(Word)) refuse_damaged();
    schedule.script.wide_locations.push_back({value >> wide_size_bits, size});
  } else if (name == "slices") {
    conditions.ignored_slices = at_most(most_ignored);
  } else if (name == "yields") {
    conditions.ignored_yields = at_most(most_ignored);
  } else if (name == "races") {
    conditions.passed_races = at_most(UINT32_MAX);
  } else if (name == "suspend") {
    conditions.suspension = at_most(UINT32_MAX);
  } else if (name == "racy") {
    conditions.racy_places.push_back(value);
  } else {
    refuse_damaged();
  }
}

// "actor:kind:variant:number", where a read of the initial value has the number -1.
Cue read_cue(std::istream& in) {
  std::array<std::int64_t, 4> parts{};
  for (std::int64_t& part : parts) {
    if (!(in >> part) || (&part != &parts.back() && (part < 0 || in.get() != ':'))) refuse_damaged();
  }
  const auto [actor, kind, variant, number] = parts;
  if (actor >= std::int64_t{most_guided_actors} || kind > Event::resume || variant > UINT8_MAX) refuse_damaged();
  return {static_cast<ActorId>(actor), static_cast<Event::Kind>(kind), static_cast<std::uint8_t>(variant),
          static_cast<std::uint32_t>(number)};
}

}  // namespace

std::string encode(const Schedule& schedule) {
  std::ostringstream out;
  const Conditions& conditions = schedule.conditions;
  out << reuse_names[static_cast<std::size_t>(conditions.reuse)] << ' ' << fence_names[conditions.fence_calls];
  if (conditions.ignored_slices != 0) out << " slices=" << conditions.ignored_slices;
  if (conditions.ignored_yields != 0) out << " yields=" << conditions.ignored_yields;
  for (const auto& [name, flag] : flags) {
    if (conditions.*flag) out << ' ' << name << "=1";
  }
  if (conditions.passed_races != 0) out << " races=" << conditions.passed_races;
  if (conditions.suspension != 0) out << " suspend=" << conditions.suspension;
  for (const std::uint64_t place : conditions.racy_places) out << " racy=" << place;
  for (const auto& [address, size] : schedule.script.wide_locations)
    out << " wide=" << (address << wide_size_bits | size);
  for (const Cue& cue : schedule.script.cues) {
    out << " @" << cue.actor << ':' << int{cue.kind} << ':' << int{cue.variant} << ':'
        << static_cast<std::int32_t>(cue.number);
  }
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
  while (!in.eof() && std::islower((in >> std::ws).peek()) != 0) read_condition(in, schedule);
  if (schedule.conditions.warm && !schedule.conditions.settled) refuse_damaged();
  while (!in.eof() && (in >> std::ws).peek() == '@') schedule.script.cues.push_back(read_cue(in.ignore()));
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
