#include <algorithm>
#include <array>

#include <stressprim/results/report/failures.hpp>
#include <stressprim/results/report/parts.hpp>

namespace stressprim::results {
namespace {

std::string split_of(const Case& one) { return one.part ? one.part->split : ""; }

std::ptrdiff_t rank_of_status(const Case& one) {
  constexpr std::array order{Status::passed, Status::skipped, Status::inconclusive, Status::error, Status::failed};
  return std::ranges::find(order, one.status) - order.begin();
}

void add_new(std::vector<std::string>& known, const std::vector<std::string>& more) {
  std::ranges::copy_if(more, std::back_inserter(known),
                       [&](const std::string& one) { return std::ranges::count(known, one) == 0; });
}

// Parts run side by side, and may see the same things.
Numbers join_counters(const std::vector<Case>& parts) {
  constexpr std::array<std::string_view, 4> largest{"seconds", "behaviours", "late_behaviours", "ignored_races"};
  Numbers joined;
  for (const Case& part : parts) {
    for (const auto& [name, count] : part.counters) {
      double& all = joined[name];
      all = std::ranges::count(largest, name) != 0 ? std::max(all, count) : all + count;
    }
  }
  for (const Case& part : parts) {
    if (joined.contains("covered_calls"))
      joined["covered_calls"] = std::min(joined["covered_calls"], part.counter("covered_calls"));
    if (joined.contains("estimated_schedules") && part.exhaustive)
      joined["estimated_schedules"] += part.counter("schedules");
  }
  return joined;
}

}  // namespace

bool is_same_fault(const Failure& one, const Failure& other) {
  const auto has_stack = [&](const Stack& stack) {
    return std::ranges::count(other.stacks, stack.frames, &Stack::frames) > 0;
  };
  if (one.kind != other.kind || one.stacks.size() != other.stacks.size()) return false;
  return one.stacks.empty() ? one.message == other.message : std::ranges::all_of(one.stacks, has_stack);
}

bool fit_together(const std::vector<Case>& parts) {
  const std::string longest =
      split_of(std::ranges::max(parts, {}, [](const Case& one) { return split_of(one).size(); }));
  return std::ranges::all_of(parts, [&](const Case& one) { return longest.starts_with(split_of(one)); });
}

Case join_parts(std::vector<Case> parts, bool are_all) {
  Case joined = *std::ranges::max_element(parts, {}, rank_of_status);
  joined.counters = join_counters(parts);
  joined.part.reset();
  for (const Case& part : parts) {
    joined.threads = std::max(joined.threads, part.threads);
    joined.exhaustive &= part.exhaustive;
    if (part.status == joined.status) add_new(joined.warnings, part.warnings);
    add_new(joined.unchecked, part.unchecked);
    std::erase_if(joined.unreached,
                  [&](const std::string& line) { return std::ranges::count(part.unreached, line) == 0; });
    for (const Failure* failure : failures_of(part)) {
      const auto repeats = [&](const Failure* known) { return is_same_fault(*failure, *known); };
      if (std::ranges::none_of(failures_of(joined), repeats)) joined.further_failures.push_back(*failure);
    }
  }
  if (!joined.exhaustive) return joined;
  if (!fit_together(parts)) {
    joined.reason =
        "its parts did not divide the search alike, so some of it may have been left out; run it in one shard";
  } else if (are_all && joined.counter("executions") == 0) {
    joined.reason = "no execution came to an end";
  }
  joined.exhaustive = joined.reason.empty();
  if (!joined.exhaustive) joined.status = Status::inconclusive;
  return joined;
}

}  // namespace stressprim::results
