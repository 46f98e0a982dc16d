#include <algorithm>
#include <map>
#include <tuple>

#include <stressprim/scenarios/explore/runtime/execution.hpp>
#include <stressprim/scenarios/explore/simulation/lines.hpp>

namespace stressprim::explore {

Lines::Page& Lines::page(std::uintptr_t number) {
  std::unique_ptr<Page>& found = pages_[number];
  if (!found) found = std::make_unique<Page>();
  return *found;
}

void Lines::begin_history(Line& line) {
  History& history = histories_.emplace_back();
  line.history = static_cast<std::uint32_t>(histories_.size());
  history.seen = line.touched & ~line.written;
  history.copies.assign(line.writer + 1U, {line.written});
  history.copies.back().stale = 0;
}

// Follows the access as if each byte were a line, and returns whether one of those would move.
bool Lines::communicates(const Line& line, History& history, const Access& access, std::uint64_t bytes) {
  if (history.copies.size() <= access.core) history.copies.resize(access.core + 1U, {line.written});
  Copy& own = history.copies[access.core];
  const std::uint64_t news = own.stale & bytes;
  const bool is_true = news != 0 || (access.use != Use::read && (history.seen & bytes) != 0);
  if (access.use == Use::read) {
    history.seen |= news | (bytes & ~line.written);
    history.announced &= ~news;
  } else {
    if (line.writer != access.core) history.announced = 0;
    if ((bytes & ~history.announced) != 0) {
      for (Copy& copy : history.copies) copy.stale |= bytes;
    }
    history.announced |= bytes;
    history.seen &= ~bytes;
  }
  own.stale &= ~bytes;
  return is_true;
}

// Once a line has many, further offsets count with the first of their place. Negative if that has none either.
int Lines::touch_of(History& history, const Site& site, std::uintptr_t address, std::size_t size, Use use) {
  constexpr int most_touches = 48;
  const auto count = static_cast<int>(history.touches.size());
  int same_place = -1;
  for (int index = 0; index < count; ++index) {
    const Touch& touch = history.touches[static_cast<std::size_t>(index)];
    if (touch.site.pc != site.pc || touch.site.frame != site.frame) continue;
    if (touch.address == address) return index;
    if (same_place < 0) same_place = index;
  }
  if (count >= (same_place < 0 ? 2 * most_touches : most_touches)) return same_place;
  history.touches.push_back({site, execution_.object_at(reinterpret_cast<const void*>(address)), address, size, use});
  return count;
}

bool Lines::count_move(Line& line, History& history, const Access& access, bool is_true) {
  const int touch = touch_of(history, execution_.site(), access.address, access.size, access.use);
  // A line that moves only once would otherwise not name its writer.
  if (line.is_dirty && history.transfers.all == 0) {
    touch_of(history, {line.write_pc, line.write_frame}, access.address / line_size * line_size + line.write_offset, 1,
             line.write_use);
  }
  const bool spins = access.is_waiting || (access.ends_wait && std::exchange(line.has_ended_a_wait, true));
  const bool is_false = !spins && !is_true;
  const Transfers move{spins ? 0U : 1U, is_false ? 1U : 0U, spins ? 1U : 0U};
  history.transfers += move;
  transfers_ += move;
  if (touch < 0) return !spins;
  Touch& mover = history.touches[static_cast<std::size_t>(touch)];
  ++mover.transfers;
  mover.false_transfers += is_true ? 0 : 1;
  if (is_false) history.copies[access.core].doubted_touch = touch;
  return !spins;
}

void Lines::settle_doubt(History& history, Copy& copy) {
  --history.touches[static_cast<std::size_t>(std::exchange(copy.doubted_touch, -1))].false_transfers;
  --history.transfers.by_false_sharing;
  --transfers_.by_false_sharing;
}

bool Lines::access(Line& line, const Access& access, bool counts) {
  const std::size_t offset = access.address % line_size;
  const std::uint64_t bytes = UINT64_MAX >> (line_size - access.size) << offset;
  const bool writes = access.use != Use::read;
  const bool has_copy = line.holders[access.core];
  const bool has_just_read_it = has_copy && line.copies == 2 && line.last_taker == access.core && line.written != 0;
  const bool moves = writes ? line.copies > (has_copy ? 1 : 0) && !has_just_read_it : !has_copy && line.written != 0;
  if (moves && line.history == 0) begin_history(line);

  bool is_counted = false;
  if (line.history != 0) {
    History& history = histories_[line.history - 1];
    const bool is_true = communicates(line, history, access, bytes);
    Copy& copy = history.copies[access.core];
    if (moves) copy.doubted_touch = -1;
    // What was written before counting began, and has been read since, reaches each further core only once.
    if (moves && counts && (writes || line.is_dirty || line.was_written_while_counting)) {
      is_counted = count_move(line, history, access, is_true);
    } else if (is_true && copy.doubted_touch >= 0) {
      settle_doubt(history, copy);
    }
  }

  line.touched |= bytes;
  if (!has_copy) line.last_taker = access.core;
  if (writes) {
    if (!has_copy || line.copies != 1) line.holders.reset().set(access.core);
    line.copies = 1;
    line.written |= bytes;
    line.write_pc = execution_.pc();
    line.write_frame = execution_.site().frame;
    line.writer = access.core;
    line.write_offset = static_cast<std::uint8_t>(offset);
    line.write_use = access.use;
    line.is_dirty = true;
    line.was_written_while_counting = counts;
    line.has_ended_a_wait = line.has_ended_a_wait && access.is_waiting;
  } else if (!has_copy) {
    line.holders.set(access.core);
    ++line.copies;
    line.is_dirty = false;
  }
  return is_counted;
}

std::vector<LineProfile> Lines::profiles() const {
  using Key = std::tuple<std::uintptr_t, std::uint32_t, std::uintptr_t, std::uint32_t, bool>;
  std::map<Key, std::size_t> indices;
  std::vector<LineProfile> groups;
  for (const History& history : histories_) {
    if (history.transfers.all == 0) continue;
    const Touch& top = *std::ranges::max_element(history.touches, {}, &Touch::transfers);
    const Key key{top.object.allocation.pc, top.object.allocation.frame, top.site.pc, top.site.frame,
                  history.transfers.are_mostly_false()};
    const auto [index, is_new] = indices.try_emplace(key, groups.size());
    LineProfile& group = is_new ? groups.emplace_back() : groups[index->second];
    group.transfers += history.transfers;
    group.lines += is_new ? 0 : 1;
    if (history.transfers.all <= group.busiest) continue;
    group.busiest = history.transfers.all;
    group.touches = history.touches;
  }
  for (LineProfile& group : groups) std::ranges::stable_sort(group.touches, std::greater(), &Touch::transfers);
  std::ranges::stable_sort(groups, std::greater(), [](const LineProfile& group) { return group.transfers.all; });
  return groups;
}

}  // namespace stressprim::explore
