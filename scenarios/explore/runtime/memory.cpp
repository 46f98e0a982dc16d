#include <algorithm>
#include <bit>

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
  racy_pcs_.clear();
  if (!seen_races_.empty()) seen_races_.clear();
  ignoring_ = {};
  benign_ = saved_benign_;
  unseen_store_ = forces_reuse_ = false;
}

void Memory::force_reuse(bool forced) {
  forces_reuse_ = forced;
  if (forced || execution_.conditions().reuse == Reuse::never) reusable_.clear();
}

void Memory::forget_accesses() {
  shadow_.reset();
  model_.forget_locations();
}

void Memory::switch_at(std::vector<std::uintptr_t> pcs) {
  racy_pcs_ = std::move(pcs);
  std::sort(racy_pcs_.begin(), racy_pcs_.end());
}

Access Memory::access_now(const Step& step, bool writes, bool atomic) {
  const ActorId actor = execution_.current();
  return {execution_.site(),
          model_.knowledge(actor).happened[actor],
          actor,
          writes,
          atomic,
          static_cast<std::uint8_t>(step.order),
          ignoring_[actor] > 0};
}

void Memory::check_heap(const Step& step, std::size_t size) {
  const Heap::Block& block = heap_.block_at(step.address);
  const bool inside = block.holds(static_cast<const std::byte*>(step.address), size);
  if (block.live && inside) [[likely]] {
    return;
  }
  const Evidence allocation =
      execution_.evidence({Action::allocate, block.start, block.size}, block.allocated, "allocates it");
  if (!block.live && block.holds(static_cast<const std::byte*>(step.address), 1)) {
    execution_.fail(
        {"use-after-free",
         execution_.name() + " uses a block of " + bytes_text(block.size) + " that has been freed",
         {allocation, execution_.evidence({Action::deallocate, block.start, block.size}, block.freed, "frees it"),
          execution_.evidence(step, "uses it")}});
  }
  execution_.fail({"heap-overflow",
                   execution_.name() + " reaches outside a block of " + bytes_text(block.size),
                   {allocation, execution_.evidence(step, "reaches outside it")}});
}

void Memory::report_race(const Access& earlier, const Access& access, const Step& step) {
  Outcome& outcome = execution_.outcome();
  if (earlier.ignored || access.ignored || lies_in(step.address, benign_)) {
    outcome.limits |= Limit::annotation;
    return;
  }
  const std::uint32_t number = outcome.racing_accesses++;
  const bool passes = number < execution_.conditions().passed_races;
  const auto mark_of = [](const Site& site) { return engine::mix(engine::mix(site.pc) + site.frame); };
  if (passes && !seen_races_.insert(mark_of(earlier.site) + mark_of(access.site)).second) return;
  if (unseen_store_) {
    execution_.refuse(
        "it changes an atomic in assembly or in code that is not instrumented, as set_value_at_thread_exit does, so a "
        "race cannot be told from "
        "synchronisation; instrument that code, or use std::atomic there when STRESSPRIM_EXPLORE is defined");
  }
  const Step first{earlier.writes ? Action::write : Action::read, step.address,
                   static_cast<std::uint64_t>(std::popcount(earlier.bytes)),
                   static_cast<std::memory_order>(earlier.order)};
  const std::string verb = step.action == Action::deallocate ? "frees" : verb_of(access);
  outcome.races.push_back(
      {number,
       {"data-race",
        thread_name(earlier.site.thread) + " " + verb_of(earlier) + " and " + execution_.name() + " " + verb +
            " the same memory, and nothing orders the two",
        {execution_.evidence(first, earlier.site, verb_of(earlier)), execution_.evidence(step, access.site, verb)}}});
  if (!passes) execution_.fail(outcome.races.back().fault);
}

void Memory::check_race(const Shadow::Cell& cell, const Access& access, const Step& step) {
  shadow_.for_each_conflict(cell, access, model_.knowledge(access.actor).happened,
                            [&](const Access& earlier) { report_race(earlier, access, step); });
}

void Memory::check(const Step& step, std::size_t size, bool writes, bool atomic) {
  if (Heap::contains(step.address)) check_heap(step, size);
  auto address = reinterpret_cast<std::uintptr_t>(step.address);
  // No other thread can race with this, now or later.
  if (execution_.is_alone()) {
    if (!writes || atomic) return;
    return shadow_.for_each_cell(address - address % Shadow::word_size, size + address % Shadow::word_size,
                                 [&](Shadow::Cell& cell) { model_.overwrite(cell.locations, step.address, size); });
  }
  Access access = access_now(step, writes, atomic);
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
  if (Simulation* simulation = execution_.simulation()) return simulation->plain_access(address, size, writes);
  const bool is_racy =
      !racy_pcs_.empty() && !execution_.is_alone() && std::ranges::binary_search(racy_pcs_, execution_.pc());
  is_racy ? execution_.pause_at(address) : execution_.spend();
  if (Guide* guide = execution_.guide()) {
    // Such accesses to a word have one order, so each reads the latest value.
    const auto* word =
        static_cast<const std::byte*>(address) - reinterpret_cast<std::uintptr_t>(address) % Shadow::word_size;
    if (is_racy) guide->operate(word, Guide::racy_word, operation(Update::add, writes, std::memory_order_relaxed));
    if (writes && (!guide->is_on_own_stack(address) || shadow_.is_used_by_other(address, size, execution_.current())))
      guide->note_change(address);
  }
  const Step step{writes ? Action::write : Action::read, address, size};
  // A length like this comes from a dead or torn object, and shadowing it would take all memory.
  if (size > Heap::capacity) execution_.fail_here("crash", "an access of " + bytes_text(size));
  check(step, size, writes, false);
  execution_.accessed(address, size, writes);
  if (is_racy) execution_.did({writes ? Action::racy_write : Action::racy_read, address, size}, writes);
}

void Memory::touch(const void* object) {
  if (execution_.simulation() == nullptr) check({Action::read, object, 1}, 1, false, true);
}

Heap::Block* Memory::reuse(std::size_t size, std::size_t alignment) {
  const Reuse policy = forces_reuse_ ? Reuse::newest : execution_.conditions().reuse;
  const bool oldest_first = policy == Reuse::oldest;
  for (auto tried = 0; tried < std::ssize(reusable_); ++tried) {
    const auto freed = oldest_first ? reusable_.begin() + tried : reusable_.end() - 1 - tried;
    Heap::Block& block = heap_.block_at(freed->start);
    // In a graph, an actor knows only what it has freed itself.
    if (execution_.is_guided() && (freed->actor != execution_.current() || policy == Reuse::never)) {
      execution_.outcome().run.could_reuse |=
          freed->actor == execution_.current() && block.size == size && !execution_.is_alone();
      continue;
    }
    if (!Heap::revive(block, size, alignment)) continue;
    // The standard has a deallocation happen before the next allocation of the same storage.
    model_.learn(execution_.current(), freed->by);
    reusable_.erase(freed);
    return &block;
  }
  return nullptr;
}

void* Memory::allocate(std::size_t size, std::size_t alignment) {
  execution_.novelty().allocate(size);
  Simulation* simulation = execution_.simulation();
  Heap::Block* block = simulation != nullptr ? simulation->allocate(size, alignment) : reuse(size, alignment);
  const ActorId actor = execution_.current();
  const bool has_lane = execution_.is_guided() && actor != main_actor;
  if (block == nullptr && simulation == nullptr)
    block = has_lane ? heap_.allocate_in_lane(actor, size, alignment) : heap_.allocate(size, alignment);
  if (block == nullptr) {
    // No heap could give this, and the code may be meant to cope.
    constexpr std::size_t absurd_size = std::size_t{1} << 40;
    if (size >= absurd_size) return nullptr;
    execution_.refuse(
        "it allocates more than " + std::to_string((has_lane ? Heap::lane_size() : Heap::capacity) >> 20) +
        (has_lane ? " MiB on a thread" : " MiB") +
        (simulation != nullptr ? "" : " in a schedule; give it smaller sizes when STRESSPRIM_EXPLORE is defined"));
  }
  block->allocated = execution_.site();
  if (Guide* guide = execution_.guide()) guide->note_change(block->start);
  return block->start;
}

void Memory::deallocate(void* address) {
  Heap::Block& block = heap_.block_at(address);
  const Step step{Action::deallocate, address, block.size};
  const ActorId actor = execution_.current();
  if (block.start != address) execution_.fail_here("invalid-free", execution_.name() + " frees what is no block");
  if (!block.live) {
    execution_.fail(
        {"double-free",
         execution_.name() + " frees a block of " + bytes_text(block.size) + " a second time",
         {execution_.evidence(step, block.freed, "frees it"), execution_.evidence(step, "frees it again")}});
  }
  if (Simulation* simulation = execution_.simulation()) {
    block.freed = execution_.site();
    return simulation->deallocate(block);
  }
  Access access = access_now(step, true, false);
  access.bytes = 0xff;
  shadow_.for_each_cell(reinterpret_cast<std::uintptr_t>(address), block.size, [&](Shadow::Cell& cell) {
    check_race(cell, access, step);
    cell = {};
  });
  block.freed = access.site;
  Heap::release(block);
  if (Guide* guide = execution_.guide()) guide->note_change(address);
  execution_.outcome().concurrent_frees += actor != main_actor;
  // A long test would otherwise fill the heap.
  if (execution_.conditions().reuse != Reuse::never || heap_.used().size() > Heap::capacity / 16 || forces_reuse_ ||
      execution_.is_guided()) {
    constexpr std::size_t most_reusable = 256;
    if (reusable_.size() >= most_reusable && execution_.guide() == nullptr)
      reusable_.erase(reusable_.begin(), reusable_.begin() + most_reusable / 2);
    reusable_.push_back({block.start, actor, model_.knowledge(actor)});
    model_.tick(actor);
  }
}

void Memory::forget(Bytes block) {
  if (execution_.simulation() != nullptr) return;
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
                   {execution_.evidence({Action::allocate, lost.front()->start, lost.front()->size},
                                        lost.front()->allocated, "allocates what is never freed")}});
}

}  // namespace stressprim::explore
