// One node of an execution graph.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

#include <stressprim/scenarios/explore/runtime/actors.hpp>

namespace stressprim::explore {

using Word = __uint128_t;

// An event's place in the order in which a graph got them.
using Stamp = std::uint32_t;
// As the source of a read: the value that the location had at first.
inline constexpr Stamp no_event = UINT32_MAX;

// Compilers treat consume as acquire.
inline bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}

inline bool releases(std::memory_order order) { return order >= std::memory_order_release; }

// What a read then writes, if anything. Locks and queues of waiters are locations too, and use the last three.
enum class Update : std::uint8_t {
  none,
  exchange,
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  bit_nand,
  exchange_if_expected,
  add_unless_expected,
  clear_all_bits,  // unless there are none
  clear_one_bit,   // likewise
};

Word combine(Update update, Word old, Word operand);

struct Event {
  // Saved schedules hold these numbers.
  enum Kind : std::uint8_t {
    read,
    write,
    fence,
    follow,  // it cannot happen before `from`, an event of another actor
    mark,    // something for another to follow
    choice,
    call,
    call_return,
    echo,      // the actor repeats its last `count` steps, with no events, until it does something else
    spin,      // its events from number `count` on were a round of a loop that it does not leave by itself
    time_out,  // it goes on since no other actor can
    resume,    // it goes on after a spin, whose round was not in vain
  };

  [[nodiscard]] bool is_access() const { return kind == read || kind == write; }
  [[nodiscard]] bool is_seq_cst() const { return order == std::memory_order_seq_cst; }

  // For a read: the part of the location's `word` that the code sees.
  [[nodiscard]] Word part_of(Word word) const;
  // For a read that has its value: the word that it writes.
  [[nodiscard]] std::optional<Word> written() const;
  [[nodiscard]] bool blocks() const { return waits && !written(); }
  // How many ways a read with this value, or a choice, has to go on. Variant 0 is the ordinary one.
  [[nodiscard]] unsigned variants() const;
  // A spurious failure or wake-up, or an early timeout.
  [[nodiscard]] bool is_spurious() const { return may_be_spurious && variant != 0; }

  // Sets the value of a read, and the order that follows from it.
  void take(Stamp source, Word word, unsigned chosen_variant = 0);
  // The event that comes straight after a read which has `written`.
  [[nodiscard]] Event write_half() const;

  Word value = 0;  // that was read or written
  Word operand = 0;
  Word expected = 0;
  std::memory_order order = std::memory_order_relaxed;
  std::memory_order order_if_written = std::memory_order_relaxed;
  std::memory_order order_otherwise = std::memory_order_relaxed;
  std::uint32_t location = 0;
  Stamp from = no_event;
  std::uint32_t count = 0;  // of a choice, its alternatives; of a call, its tag
  ActorId actor = 0;
  Kind kind = mark;
  Update update = Update::none;  // a write that has one is the second half of a read-modify-write
  std::uint8_t variant = 0;
  std::uint8_t offset = 0;  // in bytes, like the size, where the location is wider than the access
  std::uint8_t size = sizeof(Word);
  bool waits = false;  // a read that cannot write stops its actor, as at a lock that is held
  bool may_be_spurious = false;
  bool is_atomic = false;  // of the code's own, rather than the state of a lock or the like
};

}  // namespace stressprim::explore
