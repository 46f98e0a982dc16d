// For each word of memory, the accesses that a later one could race with.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <stressprim/scenarios/explore/runtime/trace.hpp>
#include <stressprim/scenarios/explore/runtime/vector_clock.hpp>

namespace stressprim::explore {

struct Access {
  Site site;
  std::uint32_t time;
  ActorId actor;
  bool writes;
  bool atomic;
  std::uint8_t order;      // if it is atomic
  bool ignored;            // by an annotation
  std::uint8_t bytes = 0;  // of the word, a bit each
  std::uint32_t next = 0;
};

class Shadow {
 public:
  static constexpr std::uintptr_t word_size = 8;

  // Heads of lists; 0 is the end.
  struct Cell {
    std::uint32_t accesses = 0;
    std::uint32_t locations = 0;  // the MemoryModel's
  };

  Shadow();
  void reset();

  // The reference lasts until the next call.
  Cell& cell(std::uintptr_t address) { return page(address / page_size).cells[address % page_size / word_size]; }

  // Calls `visit` on each access in `cell` that races with `access`, whose actor knows of `happened`.
  template <class Visit>
  void for_each_conflict(const Cell& cell, const Access& access, const VectorClock& happened, Visit visit) const {
    for (std::uint32_t index = cell.accesses; index != 0; index = accesses_[index].next) {
      const Access& earlier = accesses_[index];
      if (earlier.time > happened[earlier.actor] && (earlier.bytes & access.bytes) != 0 &&
          (earlier.writes || access.writes) && !(earlier.atomic && access.atomic)) [[unlikely]] {
        visit(earlier);
      }
    }
  }

  void record(Cell& cell, const Access& access, const VectorClock& happened);

  // Whether another actor has used a word of the range since this one last wrote it.
  bool is_used_by_other(const void* start, std::size_t size, ActorId actor);

  // Calls `visit` on the cells of a range, but for stretches that nothing has touched.
  template <class Visit>
  void for_each_cell(std::uintptr_t start, std::size_t size, Visit visit) {
    const std::uintptr_t end = start + size;
    for (std::uintptr_t address = start; address < end;) {
      const std::uintptr_t stop = std::min(end, (address / page_size + 1) * page_size);
      if (const std::uint32_t index = slot(address / page_size); index != 0) {
        for (; address < stop; address += word_size) visit(pages_[index].cells[address % page_size / word_size]);
      }
      address = stop;
    }
  }

 private:
  static constexpr std::uintptr_t page_size = 256;

  struct Page {
    std::uintptr_t number;
    std::array<Cell, page_size / word_size> cells;
  };

  std::uint32_t& slot(std::uintptr_t number) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (std::size_t probe = number * golden_ratio >> 32;; ++probe) {
      std::uint32_t& index = table_[probe & (table_.size() - 1)];
      if (index == 0 || pages_[index].number == number) return index;
    }
  }

  Page& page(std::uintptr_t number) {
    const std::uint32_t index = slot(number);
    return index != 0 ? pages_[index] : add_page(number);
  }

  Page& add_page(std::uintptr_t number);

  std::vector<std::uint32_t> table_;  // open addressing into `pages_`
  std::vector<Page> pages_;
  std::vector<Access> accesses_;
  std::uint32_t spare_ = 0;  // heads the list of accesses that were dropped
};

}  // namespace stressprim::explore
