#include <stressprim/scenarios/explore/graph/event.hpp>

namespace stressprim::explore {
namespace {

constexpr unsigned byte_bits = 8;

Word mask_of(const Event& event) { return ~Word{0} >> (sizeof(Word) - event.size) * byte_bits; }

}  // namespace

Word combine(Update update, Word old, Word operand) {
  switch (update) {
    case Update::add:
    case Update::add_unless_expected:
      return old + operand;
    case Update::subtract:
      return old - operand;
    case Update::bit_and:
      return old & operand;
    case Update::bit_or:
      return old | operand;
    case Update::bit_xor:
      return old ^ operand;
    case Update::bit_nand:
      return ~(old & operand);
    default:
      return operand;
  }
}

Word Event::part_of(Word word) const { return word >> offset * byte_bits & mask_of(*this); }

std::optional<Word> Event::written() const {
  const Word old = part_of(value);
  if (update == Update::none || is_spurious() || (update == Update::exchange_if_expected && old != expected) ||
      (update >= Update::add_unless_expected && old == expected)) {
    return std::nullopt;
  }
  Word part = combine(update, old, operand);
  if (update == Update::clear_one_bit) {
    Word from_chosen = old;
    for (unsigned passed = 0; passed < variant; ++passed) from_chosen &= from_chosen - 1;
    part = old ^ (from_chosen & -from_chosen);
  }
  const unsigned shift = offset * byte_bits;
  return (value & ~(mask_of(*this) << shift)) | (part & mask_of(*this)) << shift;
}

unsigned Event::variants() const {
  if (kind == choice) return count;
  if (update == Update::clear_one_bit && value != 0) {
    return static_cast<unsigned>(std::popcount(static_cast<std::uint64_t>(value)));
  }
  return may_be_spurious && part_of(value) == expected ? 2 : 1;
}

void Event::take(Stamp source, Word word, unsigned chosen_variant) {
  from = source;
  value = word;
  variant = static_cast<std::uint8_t>(chosen_variant);
  order = written() ? order_if_written : order_otherwise;
}

Event Event::write_half() const {
  return {.value = *written(),
          .order = order,
          .location = location,
          .actor = actor,
          .kind = write,
          .update = update,
          .is_atomic = is_atomic};
}

}  // namespace stressprim::explore
