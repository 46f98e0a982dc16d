// Prints the heap that `core` and `reference` take for each entry with a 48-byte value, malloc's own words included.
// growth.sh builds and runs it.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <malloc.h>

#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/interner/adapters.hpp>
#include <stressprim/scenarios/interner/detail/values.hpp>
#include <stressprim/scenarios/interner/reference.hpp>
#include <stressprim/scenarios/lazy_config/adapters.hpp>
#include <stressprim/scenarios/lazy_config/reference.hpp>
#include <stressprim/scenarios/spsc_queue/adapters.hpp>
#include <stressprim/scenarios/state_vector/adapters.hpp>
#include <stressprim/scenarios/state_vector/detail/values.hpp>
#include <stressprim/scenarios/state_vector/reference.hpp>

namespace {

using namespace stressprim;
using state_vector::detail::Value;

auto creator_of(std::uint64_t id) {
  return [id] { return std::optional<Value>(Value{id}); };
}

std::size_t heap_in_use() {
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Each of these returns the heap in use while it holds `entries`.
template <class Cache>
std::size_t full_cache(std::size_t entries) {
  Cache cache(entries);
  for (std::uint64_t key = 0; key < entries + entries / 8; ++key) {
    cache.get_or_create(key, creator_of(key), [](const Value&) {});
  }
  return heap_in_use();
}

template <class Vector>
std::size_t full_vector(std::size_t entries) {
  Vector vector;
  for (std::uint64_t id = 0; id < entries; ++id) {
    auto snapshot = vector.snapshot();
    vector.get_or_create(snapshot, id, creator_of(id));
  }
  return heap_in_use();
}

template <class Interner>
std::size_t full_interner(std::size_t entries) {
  using Object = interner::detail::Object<0>;
  Interner objects;
  objects.template register_type<Object>();
  for (std::uint64_t id = 0; id < entries; ++id) objects.template get<Object>(interner::detail::parameters_of(id));
  return heap_in_use();
}

template <class Queue>
std::size_t full_queue(std::size_t entries) {
  Queue queue;
  for (std::uint64_t id = 0; id < entries; ++id) queue.push(Value{id});
  return heap_in_use();
}

// An entry is a config that holds a value and has not been changed.
template <class Config>
std::size_t full_configs(std::size_t entries) {
  struct Settings : Value {
    static std::optional<Settings> parse(std::string_view /*text*/) { return std::nullopt; }
    static bool keep_opaque(std::string_view /*text*/) { return false; }
    [[nodiscard]] std::string print() const { return std::to_string(id); }
  };
  std::vector<std::optional<Config>> configs(entries);
  for (std::optional<Config>& config : configs) config.emplace(std::in_place, Settings{});
  return heap_in_use();
}

using Fill = std::size_t (*)(std::size_t);

double bytes_each(Fill fill, std::size_t entries) {
  const std::size_t before = heap_in_use();
  return static_cast<double>(fill(entries) - before) / static_cast<double>(entries);
}

// The sizes span a doubling, so one of them is near each table's emptiest.
void print_row(const char* primitive, Fill core, Fill reference) {
  std::pair<double, double> worst{0, 1};
  for (std::size_t entries = 8200; entries < 17000; entries += 1025) {
    const std::pair bytes{bytes_each(core, entries), bytes_each(reference, entries)};
    if (bytes.first / bytes.second > worst.first / worst.second) worst = bytes;
  }
  std::printf("| `%s` | %.0f | %.0f | %.2f |\n", primitive, worst.first, worst.second, worst.first / worst.second);
}

}  // namespace

int main() {
  std::puts("| Primitive | `core`, bytes an entry | `reference` | Ratio |\n|---|--:|--:|--:|");
  print_row("cache", full_cache<cache::CoreAdapter<std::uint64_t, Value>>,
            full_cache<cache::ReferenceAdapter<std::uint64_t, Value>>);
  print_row("state-vector", full_vector<state_vector::CoreAdapter<Value>>, full_vector<state_vector::Reference<Value>>);
  print_row("lazy-config", full_configs<lazy_config::CoreAdapter>, full_configs<lazy_config::Reference>);
  print_row("interner", full_interner<interner::CoreAdapter>, full_interner<interner::Reference>);
  print_row("spsc-queue", full_queue<spsc_queue::CoreAdapter<Value>>, full_queue<spsc_queue::ReferenceAdapter<Value>>);
}
