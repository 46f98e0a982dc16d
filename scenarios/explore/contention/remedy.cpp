#include <algorithm>

#include <fmt/format.h>

#include <stressprim/scenarios/explore/contention/remedy.hpp>

namespace stressprim::explore {
namespace {

bool overlap(const Touch& a, const Touch& b) {
  return a.address < b.address + b.size && b.address < a.address + a.size;
}

std::string without_indices(std::string field) {
  for (std::size_t open = 0; (open = field.find('[')) != std::string::npos;)
    field.erase(open, field.find(']', open) + 1 - open);
  return field;
}

std::string remedy_for_false_sharing(const std::vector<NamedTouch>& touches, TouchNames& names) {
  const NamedTouch& victim =
      *std::ranges::max_element(touches, {}, [](const NamedTouch& one) { return one.touch.false_transfers; });
  const auto disturbs = [&](const NamedTouch& other) {
    return !overlap(victim.touch, other.touch) && (victim.touch.use != Use::read || other.touch.use != Use::read);
  };
  const auto neighbour = std::ranges::find_if(touches, disturbs);
  if (neighbour == touches.end()) return {};
  const bool comes_first = victim.touch.address < neighbour->touch.address;
  const NamedTouch first = names.with_field(comes_first ? victim : *neighbour);
  const NamedTouch second = names.with_field(comes_first ? *neighbour : victim);
  if (first.start != second.start && !first.is_global) {
    return fmt::format("separate blocks share the line, and are used at {}{}; give their types alignas(64)",
                       first.source(), first.source() == second.source() ? "" : " and " + second.source());
  }
  const bool are_alike = first.place.field.empty()
                             ? first.source() == second.source()
                             : without_indices(first.place.field) == without_indices(second.place.field);
  if (first.start == second.start && are_alike) {
    return fmt::format("threads use neighbouring elements at {}; give each a line of its own, with alignas(64)",
                       first.source());
  }
  return fmt::format("part {} ({}) from {} ({}), with alignas(64) on each", first.title(), first.source(),
                     second.title(), second.source());
}

}  // namespace

std::string remedy_for(const Transfers& transfers, const std::vector<NamedTouch>& touches, TouchNames& names) {
  constexpr std::uint64_t notable_part = 4;
  if (transfers.by_false_sharing * notable_part >= transfers.all) return remedy_for_false_sharing(touches, names);
  switch (touches.front().touch.use) {
    case Use::shared_lock:
      return "even a reader writes this lock; let readers go without one, or split it";
    case Use::lock:
      return "split this lock, or take it less often";
    case Use::update:
      return fmt::format("threads take turns to update {}; if it is a count, keep one for each and add them up",
                         names.with_field(touches.front()).title());
    default:
      return {};
  }
}

}  // namespace stressprim::explore
