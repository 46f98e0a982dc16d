// Which cores have a copy of each cache line, and why a line moves. Caches are infinite, and start empty.
//
// A line moves when a core reads it after another has written it, or writes it while another has a copy. A read that
// takes it from its writer, and a write straight after that, are one move. The move is true sharing if it would also be
// needed with lines of one byte, for this access or a later one to the same copy (Dubois and others, ISCA 1993).
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <memory>
#include <unordered_map>

#include <stressprim/scenarios/explore/simulation/profile.hpp>

namespace stressprim::explore {

class Execution;

class Lines {
 public:
  // It lies within one line.
  struct Access {
    std::uintptr_t address;
    std::size_t size;
    Use use;
    ActorId core;
    bool is_waiting = false;
    bool ends_wait = false;  // only the first waiter that a write reaches needs it; the others are still spinning
  };

  struct Line {
    // Whether the access cannot matter to another core, going by the line's past.
    [[nodiscard]] bool is_quiet(ActorId core, bool writes) const {
      return history == 0 && (copies == 0 || !(writes || is_dirty) || (copies == 1 && holders[core]));
    }

    std::bitset<max_actors> holders;
    std::uint64_t touched = 0;  // a bit for each byte
    std::uint64_t written = 0;
    std::uintptr_t write_pc = 0;  // these five are of the last write
    std::uint32_t write_frame = 0;
    ActorId writer = 0;
    std::uint8_t write_offset = 0;
    Use write_use = Use::write;
    std::uint32_t history = 0;  // from 1, once it has moved
    std::uint16_t copies = 0;
    ActorId last_taker = 0;
    bool is_dirty = false;  // no other core has read the last write
    bool was_written_while_counting = false;
    bool has_ended_a_wait = false;
  };

  explicit Lines(Execution& execution) : execution_(execution) {}

  // The reference stays valid.
  Line& at(std::uintptr_t address) {
    const std::uintptr_t number = address / page_size;
    CachedPage& cached = recent_pages_[(number ^ number >> 11 ^ number >> 22) % recent_pages_.size()];
    if (cached.number != number) cached = {number, &page(number)};
    return (*cached.page)[address % page_size / line_size];
  }

  // Returns whether it adds to `transfers().all`.
  bool access(Line& line, const Access& access, bool counts);

  [[nodiscard]] const Transfers& transfers() const { return transfers_; }
  // By falling transfers.
  [[nodiscard]] std::vector<LineProfile> profiles() const;

 private:
  static constexpr std::size_t page_size = 4096;
  using Page = std::array<Line, page_size / line_size>;

  struct CachedPage {
    std::uintptr_t number = UINTPTR_MAX;
    Page* page = nullptr;
  };

  struct Copy {
    std::uint64_t stale = 0;  // the bytes that others have written since this core used them
    int doubted_touch = -1;   // it came by this one's move, which counts as false sharing unless the core uses those
  };

  struct History {
    std::vector<Copy> copies;     // by core
    std::uint64_t seen = 0;       // the bytes whose values another core than their writer has read
    std::uint64_t announced = 0;  // those that are known to be stale for all but the writer
    Transfers transfers;
    std::vector<Touch> touches;
  };

  Page& page(std::uintptr_t number);
  void begin_history(Line& line);
  static bool communicates(const Line& line, History& history, const Access& access, std::uint64_t bytes);
  int touch_of(History& history, const Site& site, std::uintptr_t address, std::size_t size, Use use);
  bool count_move(Line& line, History& history, const Access& access, bool is_true);
  void settle_doubt(History& history, Copy& copy);

  Execution& execution_;
  std::array<CachedPage, 4096> recent_pages_;
  std::unordered_map<std::uintptr_t, std::unique_ptr<Page>> pages_;
  std::deque<History> histories_;
  Transfers transfers_;
};

}  // namespace stressprim::explore
