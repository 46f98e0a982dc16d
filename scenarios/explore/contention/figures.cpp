#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <stressprim/results/units.hpp>
#include <stressprim/scenarios/explore/contention/figures.hpp>
#include <stressprim/scenarios/explore/contention/remedy.hpp>

namespace stressprim::explore {
namespace {

constexpr std::size_t most_described = 400;
constexpr std::size_t most_listed = 10;
constexpr std::size_t most_places = 8;

double share_of(std::uint64_t part, std::uint64_t whole) {
  return std::min(static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1)), 1.0);
}

// The simulation tells lines and locks apart by whole call stacks. Here those of one object and one place are joined.
template <class Profile>
std::vector<Profile> join_alike(const std::vector<Profile>& profiles, const auto& key_of) {
  std::vector<Profile> joined;
  std::map<std::string, std::size_t> indices;
  for (const Profile& profile : std::span(profiles).first(std::min(profiles.size(), most_described))) {
    const auto [index, is_new] = indices.try_emplace(key_of(profile), joined.size());
    is_new ? void(joined.push_back(profile)) : joined[index->second].add(profile);
  }
  return joined;
}

// Whether the word that moves it most is a lock that is made of an atomic.
bool moves_for_atomic_lock(const LineProfile& line, const std::vector<LockProfile>& locks) {
  return std::ranges::any_of(line.touches, [&](const Touch& touch) {
    return touch.use == Use::update && touch.address == line.touches.front().address &&
           std::ranges::any_of(locks, [&](const LockProfile& lock) { return lock.taken.site.pc == touch.site.pc; });
  });
}

results::HotLine describe_line(const LineProfile& line, TouchNames& names, const Profile& profile) {
  results::HotLine hot{.kind = line.transfers.are_mostly_false() ? "false-sharing" : "true-sharing",
                       .share = share_of(line.transfers.all, profile.totals.transfers.all),
                       .transfers = line.transfers.all,
                       .false_sharing_transfers = line.transfers.by_false_sharing,
                       .spin_transfers = line.transfers.by_spinning,
                       .lines = line.lines};
  std::vector<NamedTouch> touches;
  std::vector<std::string> objects;
  std::set<std::uint64_t> offsets;
  for (const Touch& touch : line.touches) {
    const NamedTouch& named = touches.emplace_back(names(touch));
    offsets.insert(named.place.offset);
    if (std::ranges::count(objects, named.object) == 0) objects.push_back(named.object);
    const auto is_same = [&](const results::Place& place) {
      return place.file == named.place.file && place.line == named.place.line && place.access == named.place.access;
    };
    if (hot.places.size() == most_places || std::ranges::any_of(hot.places, is_same)) continue;
    hot.places.push_back(names.with_field(named).place);
  }
  hot.object = results::join(objects, " and ");
  hot.offsets.assign(offsets.begin(), offsets.end());
  if (moves_for_atomic_lock(line, profile.locks)) touches.front().touch.use = Use::lock;
  hot.remedy = remedy_for(line.transfers, touches, names);
  return hot;
}

results::HotLock describe_lock(const LockProfile& lock, TouchNames& names, const Totals& totals) {
  const NamedTouch named = names.with_field(names(lock.taken));
  return {named.object, lock.locks, lock.acquisitions, lock.waits, share_of(lock.work, totals.work), named.place};
}

}  // namespace

void add_figures(results::Case& result, const Outcome& outcome, symbols::Symbols& symbols, const SimulationPlan& plan,
                 std::uint64_t operations) {
  const Profile& profile = outcome.profile;
  const Totals& totals = profile.totals;
  const auto count = [&](const std::string& name, std::uint64_t amount) {
    result.counters[name] = static_cast<double>(amount);
    if (operations != 0)
      result.counters[name + "_per_op"] = static_cast<double>(amount) / static_cast<double>(operations);
  };
  count(results::transfers_counter, totals.transfers.all);
  count("false_sharing_transfers", totals.transfers.by_false_sharing);
  count("spin_transfers", totals.transfers.by_spinning);
  count("accesses", totals.accesses);
  if (totals.process_barriers != 0) count("process_barriers", totals.process_barriers);
  if (operations != 0) result.counters["operations"] = static_cast<double>(operations);

  TouchNames names(outcome.trace, symbols);
  std::vector<LineProfile> lines = join_alike(profile.lines, [&](const LineProfile& line) {
    return names(line.touches.front()).key() + (line.transfers.are_mostly_false() ? "false" : "");
  });
  std::vector<LockProfile> locks = join_alike(profile.locks, [&](const LockProfile& lock) {
    const NamedTouch named = names(lock.taken);
    return named.object + ' ' + std::to_string(named.place.offset);
  });
  std::ranges::stable_sort(lines, std::greater(), [](const LineProfile& line) { return line.transfers.all; });
  std::ranges::stable_sort(locks, std::greater(), &LockProfile::waits);
  for (const LineProfile& line : std::span(lines).first(std::min(lines.size(), most_listed)))
    result.hot_lines.push_back(describe_line(line, names, profile));
  for (const LockProfile& lock : std::span(locks).first(std::min(locks.size(), most_listed)))
    result.hot_locks.push_back(describe_lock(lock, names, totals));

  std::uint64_t least_time = 0;
  std::string cause;
  if (const auto line = std::ranges::max_element(lines, {}, &LineProfile::busiest); line != lines.end()) {
    least_time = line->busiest * plan.transfer_time;
    cause = "the line of " + names.with_field(names(line->touches.front())).title();
  }
  const auto lock = std::ranges::max_element(locks, {}, &LockProfile::serial_time);
  if (lock != locks.end() && lock->serial_time >= least_time) {
    least_time = lock->serial_time;
    const std::string title = names.with_field(names(lock->taken)).title();
    cause = (title.starts_with("offset ") ? "the lock at " : "the lock ") + title;
  }
  if (least_time == 0) return;
  result.ceiling = {static_cast<double>(least_time) * 1e-9, {}, static_cast<double>(plan.transfer_time), cause};
  if (operations != 0) result.ceiling->throughput = static_cast<double>(operations) / result.ceiling->seconds;
}

}  // namespace stressprim::explore
