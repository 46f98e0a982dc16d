#include <algorithm>
#include <cstring>
#include <utility>

#include <stressprim/scenarios/explore/runtime/memory_model.hpp>

namespace stressprim::explore {
namespace {

bool overlaps(const Location& location, const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(location.address);
  const auto other = reinterpret_cast<std::uintptr_t>(address);
  return start < other + size && other < start + location.size;
}

// Drops every other store of the older half. Whoever has seen one is taken to have seen the next.
void thin_out(Location& location) {
  constexpr unsigned half = Location::most_stores / 2;
  unsigned kept = 1;
  for (unsigned index = 1; index < location.count; ++index) {
    Store& store = location.stores[index];
    if (index < half && index % 2 == 1) {
      location.stores[index + 1].first_seen.take_earlier(store.first_seen);
      location.stores[index + 1].is_update = true;
    } else {
      std::swap(location.stores[kept++], store);
    }
  }
  location.count = kept;
  location.thinned = half / 2;
}

Store& insert(Location& location, unsigned age, Word value, const Knowledge& released, bool is_update) {
  const bool changed = location.count == 0 || location.at_age(age).value != value;
  if (++location.count > location.stores.size()) location.stores.emplace_back();
  const auto end = location.stores.begin() + location.count;
  if (age != 0) std::rotate(end - 1 - age, end - 1, end);
  Store& store = location.at_age(age);
  store.changed = changed;
  store.is_update = is_update;
  store.value = value;
  store.released = released;
  store.seq_cst_time = 0;
  store.first_seen = {};
  return store;
}

}  // namespace

Word read_word(const void* address, std::size_t size) {
  Word word = 0;
  std::memcpy(&word, address, size);
  return word;
}

void MemoryModel::reset() {
  actors_.clear();
  seq_cst_fences_ = finished_calls_ = {};
  seq_cst_time_ = 0;
  used_ = 0;
  admit(main_actor);
}

void MemoryModel::admit(ActorId actor) {
  while (actors_.size() <= actor) {
    actors_.emplace_back();
    if (actors_.size() - 1 != seq_cst_slot) tick(static_cast<ActorId>(actors_.size() - 1));
  }
}

Location& MemoryModel::locate(std::uint32_t& list, void* address, std::size_t size) {
  Location* found = nullptr;
  for (std::uint32_t* link = &list; *link != 0;) {
    Location& location = locations_[*link];
    if (found != nullptr && overlaps(location, address, size)) {
      found->at_age(0).released.join(location.at_age(0).released);
      *link = location.next;
      continue;
    }
    if (location.mixed || overlaps(location, address, size)) found = &location;
    link = &location.next;
  }
  if (found == nullptr) {
    if (++used_ >= locations_.size()) locations_.resize(2 * used_);
    found = &locations_[used_];
    found->address = address;
    found->size = static_cast<std::uint8_t>(size);
    found->mixed = found->changed_unseen = false;
    found->next = list;
    found->count = found->in_graph = 0;
    list = used_;
  }
  found->mixed |= found->address != address || found->size != size;
  // A value that we did not see stored was put there by code that is not instrumented.
  const Word value = read_word(address, size);
  if (found->count == 0 || (!found->mixed && found->at_age(0).value != value)) {
    found->changed_unseen = std::exchange(found->count, 0) != 0;
    found->thinned = 0;
    insert(*found, 0, value, {}, false);
  }
  found->at_age(0).value = value;
  return *found;
}

void MemoryModel::overwrite(std::uint32_t& list, const void* address, std::size_t size) {
  for (std::uint32_t* link = &list; *link != 0;) {
    Location& location = locations_[*link];
    if (overlaps(location, address, size)) {
      *link = location.next;
    } else {
      link = &location.next;
    }
  }
}

bool MemoryModel::has_double_word(std::uint32_t list) const {
  while (list != 0 && locations_[list].size != sizeof(Word)) list = locations_[list].next;
  return list != 0;
}

unsigned MemoryModel::readable(Location& location, ActorId actor, std::memory_order order) const {
  const unsigned kept = location.mixed ? 1 : location.count;
  if (kept == 1) return 1;
  VectorClock visible = actors_[actor].knows.visible;
  if (order == std::memory_order_seq_cst) {
    visible.join(seq_cst_fences_);
    visible.at(seq_cst_slot) = seq_cst_time_;
  }
  unsigned count = 1;
  while (count < kept && !location.at_age(count - 1).first_seen.any_reached_by(visible)) ++count;
  return count;
}

// That order is otherwise the one in which operations run. A load may come before any store that does not happen before
// it. Unless it depends on that store through weaker operations, another schedule has the same outcome and is easier to
// read.
unsigned MemoryModel::loadable(Location& location, ActorId actor, std::memory_order order) const {
  const Actor& self = actors_[actor];
  const std::uint32_t earliest = std::max(self.knows.happened[seq_cst_slot], self.knows.visible[seq_cst_slot]);
  unsigned count = readable(location, actor, order);
  if (order != std::memory_order_seq_cst || self.latest_read <= earliest || location.mixed) return count;
  VectorClock visible = self.knows.visible;
  visible.join(seq_cst_fences_);
  visible.at(seq_cst_slot) = earliest;
  for (; count < location.count; ++count) {
    const VectorClock& first_seen = location.at_age(count - 1).first_seen;
    if (first_seen.any_reached_by(visible) || first_seen[seq_cst_slot] > self.latest_read) break;
  }
  return count;
}

void MemoryModel::mark_seen(Store& store, ActorId actor) {
  if (store.first_seen[actor] == 0) store.first_seen.at(actor) = actors_[actor].knows.happened[actor];
}

bool MemoryModel::read(Location& location, unsigned age, ActorId actor, std::memory_order order) {
  Store& store = location.at_age(age);
  const bool is_news = store.first_seen[actor] == 0 && store.changed;
  mark_seen(store, actor);
  actors_[actor].latest_read = std::max(actors_[actor].latest_read, store.seq_cst_time);
  acquire(actor, order, store.released);
  return is_news;
}

void MemoryModel::write(Location& location, unsigned age, Word value, ActorId actor, std::memory_order order,
                        bool modifies) {
  if (order == std::memory_order_seq_cst) actors_[actor].knows.happened.at(seq_cst_slot) = ++seq_cst_time_;
  Knowledge released = released_by(actor, order);
  if (modifies || location.mixed) released.join(location.at_age(age).released);
  Store& store = insert(location, age, value, released, modifies);
  mark_seen(store, actor);
  // A seq_cst load puts no weaker store into that order. C++20 says that it does, but x86-64 shows otherwise (LWG
  // 3941).
  if (order == std::memory_order_seq_cst) store.first_seen.at(seq_cst_slot) = seq_cst_time_;
  store.seq_cst_time = seq_cst_time_;
  if (location.count == Location::most_stores) thin_out(location);
}

void MemoryModel::fence(ActorId actor, std::memory_order order) {
  Actor& self = actors_[actor];
  if (acquires(order)) self.knows.join(self.for_acquire_fence);
  if (order == std::memory_order_seq_cst) {
    self.knows.visible.join(seq_cst_fences_);
    self.knows.visible.at(seq_cst_slot) = seq_cst_time_;
    seq_cst_fences_ = self.knows.visible;
  }
  if (releases(order)) self.at_release_fence = self.knows;
}

// The kernel interrupts each thread and waits for it, so unlike a fence this does order plain accesses. A thread is
// taken to stand just after its last step: the plain accesses that it has made since could as well have come later.
void MemoryModel::process_barrier(ActorId caller) {
  fence(caller, std::memory_order_seq_cst);
  const Knowledge before = actors_[caller].knows;
  for (ActorId actor = 0; actor != actors_.size(); ++actor) {
    if (actor == caller || actor == seq_cst_slot) continue;
    Actor& other = actors_[actor];
    other.knows.join(other.for_acquire_fence);
    other.knows.join(before);
    other.at_release_fence = other.knows;
    other.at_release_fence.visible.at(actor) = --other.at_release_fence.happened.at(actor);
    learn(caller, other.at_release_fence);
  }
  fence(caller, std::memory_order_seq_cst);
}

}  // namespace stressprim::explore
