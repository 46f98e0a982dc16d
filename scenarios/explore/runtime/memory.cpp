#include <algorithm>

#include <stressprim/scenarios/explore/runtime/memory.hpp>

namespace stressprim::explore {
namespace {

std::string verb_of(const Access& access) {
  return std::string(access.writes ? "writes" : "reads") + (access.atomic ? " atomically" : "");
}

}  // namespace

void Memory::reset() {
  shadow_.reset();
  reusable_.clear();
  ignoring_ = {};
  benign_ = saved_benign_;
  unseen_store_ = false;
}

// The step is the one that the caller is about to add to the trace.
Access Memory::access_now(bool writes, bool atomic) const {
  const ActorId actor = execution_.current();
  const auto step = static_cast<StepId>(execution_.tracing() ? execution_.outcome().trace.steps.size() : 0);
  return {execution_.pc(), step, model_.knowledge(actor).happened[actor], actor, writes, atomic, ignoring_[actor] > 0};
}

void Memory::check_heap(const Step& step, std::size_t size) {
  const Heap::Block& block = heap_.block_at(step.address);
  const bool inside = block.holds(static_cast<const std::byte*>(step.address), size);
  if (block.live && inside) [[likely]] {
    return;
  }
  const std::string who = actor_name(execution_.current());
  if (inside) {
    execution_.fail(
        {"use-after-free",
         who + " uses a block of " + bytes_text(block.size) + " that has been freed",
         {{block.allocated, "allocates it"}, {block.freed, "frees it"}, {execution_.note(step), "uses it"}}});
  }
  execution_.fail({"heap-overflow",
                   who + " reaches outside a block of " + bytes_text(block.size),
                   {{block.allocated, "allocates it"}, {execution_.note(step), "reaches outside it"}}});
}

bool Memory::is_excused(const Access& earlier, const Access& access, const Step& step) {
  if (earlier.ignored || access.ignored || lies_in(step.address, benign_)) {
    execution_.outcome().limits |= Limit::annotation;
    return true;
  }
  return excuse_ && excuse_(earlier.pc) && excuse_(access.pc);
}

void Memory::check_race(const Shadow::Cell& cell, const Access& access, const Step& step) {
  const Access* earlier = shadow_.conflict(cell, access, model_.knowledge(access.actor).happened,
                                           [&](const Access& other) { return is_excused(other, access, step); });
  if (earlier == nullptr) [[likely]] {
    return;
  }
  if (unseen_store_) {
    execution_.refuse(
        "it changes an atomic in assembly or in code that is not instrumented, so a race cannot be told from "
        "synchronisation; use std::atomic there when STRESSPRIM_EXPLORE is defined");
  }
  const std::string verb = step.action == Action::deallocate ? "frees" : verb_of(access);
  execution_.fail({"data-race",
                   actor_name(earlier->actor) + " " + verb_of(*earlier) + " and " + actor_name(access.actor) + " " +
                       verb + " the same memory, and nothing orders the two",
                   {{earlier->step, verb_of(*earlier)}, {execution_.note(step), verb}}});
}

void Memory::check(const Step& step, std::size_t size, bool writes, bool atomic) {
  if (Heap::contains(step.address)) check_heap(step, size);
  Access access = access_now(writes, atomic);
  auto address = reinterpret_cast<std::uintptr_t>(step.address);
  for (const std::uintptr_t end = address + size; address < end;) {
    const std::uintptr_t offset = address % Shadow::word_size;
    const std::uintptr_t length = std::min(end - address, Shadow::word_size - offset);
    access.bytes = static_cast<std::uint8_t>(((1U << length) - 1) << offset);
    Shadow::Cell& cell = shadow_.cell(address);
    check_race(cell, access, step);
    shadow_.record(cell, access, model_.knowledge(access.actor).happened);
    if (cell.locations != 0 && writes && !atomic) {
      model_.overwrite(cell.locations, reinterpret_cast<const void*>(address), length);
    }
    address += length;
  }
}

void Memory::plain_access(const void* address, std::size_t size, bool writes) {
  if (size == 0) return;
  execution_.spend();
  const Step step{writes ? Action::write : Action::read, address, size};
  // A length like this comes from a dead or torn object, and shadowing it would take all memory.
  if (size > Heap::capacity) execution_.fail_here("crash", "an access of " + bytes_text(size));
  check(step, size, writes, false);
  execution_.note(step);
}

void Memory::touch(const void* object) {
  const Step step{Action::read, object, 1};
  check(step, 1, false, true);
  execution_.note(step);
}

Heap::Block* Memory::reuse(std::size_t size, std::size_t alignment) {
  const bool oldest_first = execution_.conditions().reuse == Reuse::oldest;
  for (auto tried = 0; tried < std::ssize(reusable_); ++tried) {
    const auto freed = oldest_first ? reusable_.begin() + tried : reusable_.end() - 1 - tried;
    Heap::Block& block = heap_.block_at(freed->start);
    if (!Heap::revive(block, size, alignment)) continue;
    // The standard has a deallocation happen before the next allocation of the same storage.
    model_.learn(execution_.current(), freed->by);
    reusable_.erase(freed);
    return &block;
  }
  return nullptr;
}

void* Memory::allocate(std::size_t size, std::size_t alignment) {
  Heap::Block* block = reuse(size, alignment);
  if (block == nullptr) block = heap_.allocate(size, alignment);
  if (block == nullptr) {
    // No heap could give this, and the code may be meant to cope.
    constexpr std::size_t absurd_size = std::size_t{1} << 40;
    if (size >= absurd_size) return nullptr;
    execution_.refuse("it allocates more than " + std::to_string(Heap::capacity >> 20) +
                      " MiB in a schedule; give it smaller sizes when STRESSPRIM_EXPLORE is defined");
  }
  block->allocated = execution_.note({Action::allocate, block->start, size});
  return block->start;
}

void Memory::deallocate(void* address) {
  Heap::Block& block = heap_.block_at(address);
  const Step step{Action::deallocate, address, block.size};
  const ActorId actor = execution_.current();
  if (block.start != address) execution_.fail_here("invalid-free", actor_name(actor) + " frees what is no block");
  if (!block.live) {
    execution_.fail({"double-free",
                     actor_name(actor) + " frees a block of " + bytes_text(block.size) + " a second time",
                     {{block.freed, "frees it"}, {execution_.note(step), "frees it again"}}});
  }
  Access access = access_now(true, false);
  access.bytes = 0xff;
  shadow_.for_each_cell(reinterpret_cast<std::uintptr_t>(address), block.size, [&](Shadow::Cell& cell) {
    check_race(cell, access, step);
    cell = {};
  });
  block.freed = execution_.note(step);
  Heap::release(block);
  execution_.outcome().concurrent_frees += actor != main_actor;
  if (execution_.conditions().reuse != Reuse::never) {
    reusable_.push_back({block.start, model_.knowledge(actor)});
    model_.tick(actor);
  }
}

void Memory::foreign_freed(Bytes block) {
  shadow_.for_each_cell(reinterpret_cast<std::uintptr_t>(block.data()), block.size(),
                        [](Shadow::Cell& cell) { cell = {}; });
}

void Memory::check_leaks(const Image& image, std::vector<Bytes> roots) {
  if (heap_.unreachable(roots).empty()) return;
  const std::vector<Bytes> libraries = image.foreign_statics();
  roots.insert(roots.end(), libraries.begin(), libraries.end());
  const auto lost = heap_.unreachable(roots);
  if (lost.empty()) {
    execution_.refuse(
        "it leaves memory with a library that is not instrumented, whose state cannot be put back between schedules");
  }
  std::size_t total = 0;
  for (const Heap::Block* block : lost) total += block->size;
  execution_.fail({"leak",
                   bytes_text(total) + " in " + std::to_string(lost.size()) +
                       (lost.size() == 1 ? " block" : " blocks") +
                       " can no longer be reached after the object is destroyed",
                   {{lost.front()->allocated, "allocates what is never freed"}}});
}

}  // namespace stressprim::explore
