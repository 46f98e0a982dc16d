// Situations in which `core` relies on a memory order, and which a contract's generated programs seldom or never reach.
// benchmarks/weaken_orders.py runs them too. With no argument, it lists them.
#include <atomic>
#include <cstdio>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <stressprim/core/cache.hpp>
#include <stressprim/core/interner.hpp>
#include <stressprim/core/lazy_config.hpp>
#include <stressprim/core/state_vector.hpp>

namespace {

using namespace stressprim;

template <class... Work>
void in_parallel(Work... work) {
  std::thread threads[]{std::thread(work)...};
  for (std::thread& thread : threads) thread.join();
}

// The slot of a guard that ends on another thread is used again, while the value that it guarded is erased.
bool guard_changes_threads() {
  StateVector<std::unique_ptr<int>> vector;
  int read = 0;
  {
    auto first = vector.snapshot();
    const int* value = (*first.get_or_create(0, [] { return std::make_unique<int>(7); }))->get();
    std::thread reader([&read, value, kept = std::move(first)] { read = *value; });
    std::thread eraser([&] { static_cast<void>(vector.snapshot().erase(0)); });
    const auto second = vector.snapshot();
    eraser.join();
    reader.join();
  }
  return read == 7;
}

// A creation that fails has written in the room where the next one builds its value.
bool value_fails_half_built() {
  struct Value {
    explicit Value(bool fails) {
      field.store(1, std::memory_order_relaxed);
      if (fails) throw std::runtime_error("half built");
    }
    std::atomic<int> field{0};
  };
  StateVector<Value> vector;
  static_cast<void>(vector.reserve(1));
  const auto snapshot = vector.snapshot();
  const auto create = [&](bool fails) {
    try {
      static_cast<void>(snapshot.get_or_create(0, [fails] { return Value(fails); }));
    } catch (const std::runtime_error&) {
    }
  };
  in_parallel([&] { create(true); }, [&] { create(false); });
  return snapshot.get(0).has_value();
}

// An erased value lasts while a snapshot may read it, and is destroyed by the time that the last one has ended.
bool erased_value_goes() {
  StateVector<std::vector<std::shared_ptr<int>>> vector;
  const auto value = std::make_shared<int>();
  static_cast<void>(vector.snapshot().get_or_create(0, [&] { return std::vector{value}; }));
  std::thread reader([&] {
    const auto snapshot = vector.snapshot();
    if (const auto found = snapshot.get(0)) *(*found)->front() = 1;
  });
  static_cast<void>(vector.snapshot().erase(0));
  reader.join();
  return value.use_count() == 1;
}

// Whichever of two snapshots ends last destroys it, though only one is asked to.
bool last_of_two_readers_collects() {
  StateVector<std::shared_ptr<int>> vector;
  const auto value = std::make_shared<int>();
  static_cast<void>(vector.snapshot().get_or_create(0, [&] { return value; }));
  std::optional first(vector.snapshot());
  std::optional second(vector.snapshot());
  static_cast<void>(first->erase(0));
  in_parallel([&] { first.reset(); }, [&] { second.reset(); });
  return value.use_count() == 1;
}

// A type is used while another's registration makes the directory grow.
bool run_time_ids_race() {
  struct Number {
    using Key = int;
    static std::size_t hash(int) { return 0; }
    bool operator==(int key) const { return value == key; }
    int value;
  };
  Interner interner;
  const Interner::TypeId one(1), two(2);
  interner.register_type<Number>(one);
  const Number* first = *interner.get<Number>(one, 5);
  bool holds = true;
  in_parallel([&] { interner.register_type<Number>(two); },
              [&] { holds = interner.get<Number>(two, 5) != first && interner.get<Number>(one, 5) == first; });
  return holds;
}

// What was made from a source before it changed is not kept, whichever of the two calls comes first.
bool invalidation_follows_its_source() {
  Cache<int, int> cache;
  std::atomic<int> source = 1;
  in_parallel(
      [&] { static_cast<void>(cache.get_or_create(0, [&] { return source.load(std::memory_order_relaxed); })); },
      [&] {
        source.store(2, std::memory_order_relaxed);
        cache.invalidate(0);
      });
  const auto kept = cache.get(0);
  return !kept || *kept == 2;
}

// Two threads each invalidate a key and then look for the other's, which at most one can find.
bool invalidations_are_ordered() {
  Cache<int, int> cache;
  for (const int key : {0, 1}) static_cast<void>(cache.get_or_create(key, [] { return 1; }));
  bool found[2]{};
  const auto work = [&](int key) {
    cache.invalidate(key);
    found[key] = static_cast<bool>(cache.get(1 - key));
  };
  in_parallel([&] { work(0); }, [&] { work(1); });
  return !found[0] || !found[1];
}

// A reader may be on an entry that is evicted, and whose memory a later miss takes.
bool entry_memory_is_reused() {
  Cache<int, int> cache(1);
  const auto put = [&](int key) { static_cast<void>(cache.get_or_create(key, [key] { return key; })); };
  put(1);
  bool holds = true;
  std::thread reader([&] {
    const auto found = cache.get(1);
    holds = !found || *found == 1;
  });
  put(2);
  put(3);
  reader.join();
  return holds;
}

// An id that has been erased and created again never gives its old value.
bool id_is_created_again() {
  StateVector<int> vector;
  const auto snapshot = vector.snapshot();
  static_cast<void>(snapshot.get_or_create(0, [] { return 1; }));
  bool holds = true;
  in_parallel([&] { static_cast<void>(snapshot.erase(0)); },
              [&] {
                const int created = **snapshot.get_or_create(0, [] { return 2; });
                const auto found = snapshot.get(0);
                holds = !found || **found >= created;
              });
  return holds;
}

// An older snapshot has no index, and so asks the slot. Once that is empty, so is the index of a newer one.
bool erasure_reaches_the_index_first() {
  StateVector<int> vector;
  const auto older = vector.snapshot();
  static_cast<void>(older.get_or_create(0, [] { return 1; }));
  const auto newer = vector.snapshot();
  bool holds = true;
  in_parallel([&] { static_cast<void>(older.erase(0)); }, [&] { holds = older.get(0) || !newer.get(0); });
  return holds;
}

// A reader stands on the oldest entry of a chain, while growth and an eviction link newer entries behind it.
bool chain_changes_under_reader() {
  struct NoHook {};
  using Node = detail::CacheNode<NoHook>;
  detail::CacheTable<Node> table;
  std::deque<Node> nodes;
  const auto link = [&] { table.lock(0).link(nodes.emplace_back(0)); };
  link();
  bool found = false;
  std::thread reader([&] { found = table.find_ready(0, [](const Node&) { return true; }) != nullptr; });
  link();
  link();
  table.make_room(nodes.size());  // which reverses the chain
  table.lock(0).unlink(nodes[1]);
  reader.join();
  return !found;
}

// Whoever sees a move arrive also sees that it has left.
bool move_is_seen_whole() {
  LazyConfig source(std::string("1"));
  LazyConfig target;
  bool in_both = false;
  in_parallel([&] { target = std::move(source); }, [&] { in_both = !target.empty() && !source.empty(); });
  return !in_both;
}

}  // namespace

int main(int words, char** word) {
  static const std::map<std::string, bool (*)()> programs{
      {"guard-changes-threads", guard_changes_threads},
      {"value-fails-half-built", value_fails_half_built},
      {"erased-value-goes", erased_value_goes},
      {"last-of-two-readers-collects", last_of_two_readers_collects},
      {"run-time-ids-race", run_time_ids_race},
      {"invalidation-follows-its-source", invalidation_follows_its_source},
      {"invalidations-are-ordered", invalidations_are_ordered},
      {"entry-memory-is-reused", entry_memory_is_reused},
      {"id-is-created-again", id_is_created_again},
      {"erasure-reaches-the-index-first", erasure_reaches_the_index_first},
      {"chain-changes-under-reader", chain_changes_under_reader},
      {"move-is-seen-whole", move_is_seen_whole}};
  if (words == 2) return programs.at(word[1])() ? 0 : 1;
  for (const auto& program : programs) std::puts(program.first.c_str());
}
