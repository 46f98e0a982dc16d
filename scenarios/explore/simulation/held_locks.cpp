#include <algorithm>
#include <map>

#include <stressprim/scenarios/explore/runtime/execution.hpp>
#include <stressprim/scenarios/explore/simulation/held_locks.hpp>

namespace stressprim::explore {

// Most atomics are never put back, so only the latest are kept.
void HeldLocks::acquire(ActorId core, const Hold& hold) {
  constexpr std::size_t most_holds = 16;
  std::vector<Hold>& holds = holds_[core];
  const auto is_earlier_change = [&](const Hold& one) { return one.free_value && one.address == hold.address; };
  const auto recent = holds.end() - static_cast<std::ptrdiff_t>(std::min(holds.size(), most_holds));
  auto dropped = std::find_if(recent, holds.end(), is_earlier_change);
  if (dropped == holds.end() && holds.size() >= most_holds) {
    dropped = std::find_if(recent, holds.end(), [](const Hold& one) { return one.free_value && !one.has_waited; });
  }
  if (dropped != holds.end()) holds.erase(dropped);
  holds.push_back(hold);
}

bool HeldLocks::release(ActorId core, const void* address, std::optional<Word> value, const Done& done, bool counts) {
  constexpr std::size_t most_searched = 64;
  std::vector<Hold>& holds = holds_[core];
  const auto end =
      value ? holds.rbegin() + static_cast<std::ptrdiff_t>(std::min(holds.size(), most_searched)) : holds.rend();
  const auto hold = std::find_if(holds.rbegin(), end,
                                 [&](const Hold& one) { return one.address == address && one.free_value == value; });
  if (hold == end) return false;
  if (counts) {
    const auto [index, is_new] = indices_.try_emplace(address, locks_.size());
    LockProfile& lock = is_new ? locks_.emplace_back() : locks_[index->second];
    if (is_new || (hold->has_waited && lock.waits == 0)) {
      lock.taken = {hold->site, execution_.object_at(address), reinterpret_cast<std::uintptr_t>(address), 1,
                    hold->is_shared ? Use::shared_lock : Use::lock};
    }
    ++lock.acquisitions;
    lock.waits += hold->has_waited ? 1 : 0;
    const std::uint64_t work = done.work - hold->before.work;
    lock.work += work;
    if (!hold->is_shared) lock.serial_time += work + (done.transfers - hold->before.transfers) * transfer_time_;
  }
  holds.erase(std::next(hold).base());
  return true;
}

std::vector<LockProfile> HeldLocks::profiles() const {
  std::map<std::pair<std::uintptr_t, std::uint32_t>, std::size_t> indices;
  std::vector<LockProfile> groups;
  for (const LockProfile& lock : locks_) {
    const auto [index, is_new] = indices.try_emplace({lock.taken.site.pc, lock.taken.site.frame}, groups.size());
    is_new ? void(groups.push_back(lock)) : groups[index->second].add(lock);
  }
  std::erase_if(groups, [](const LockProfile& group) { return group.waits == 0; });
  std::ranges::stable_sort(groups, std::greater(), &LockProfile::waits);
  return groups;
}

}  // namespace stressprim::explore
