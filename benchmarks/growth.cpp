// The operations of `core` whose instructions growth.sh counts. Before each call of `measured` it prints a name and a
// size, which is also the number of operations.
#include <array>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include <stressprim/core/lazy_config.hpp>
#include <stressprim/core/spsc_queue.hpp>
#include <stressprim/scenarios/cache/adapters.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>
#include <stressprim/scenarios/interner/adapters.hpp>
#include <stressprim/scenarios/interner/detail/values.hpp>
#include <stressprim/scenarios/state_vector/adapters.hpp>
#include <stressprim/scenarios/state_vector/detail/values.hpp>

extern "C" [[gnu::noinline]] void measured(const std::function<void()>& work) {
  work();
  asm volatile("");  // no tail call, which would end the count early
}

namespace {

using namespace stressprim;
using state_vector::detail::Value;

auto creator_of(std::uint64_t id) {
  return [id] { return std::optional<Value>(Value{id}); };
}

void count(const char* name, std::uint64_t size, auto operation) {
  std::printf("%s\t%lu\n", name, size);
  measured([&] {
    for (std::uint64_t number = 0; number < size; ++number) operation(number);
  });
}

void count_cache(std::uint64_t size) {
  cache::CoreAdapter<std::uint64_t, Value> cache(size);
  const auto request = [&](std::uint64_t number) {
    const std::uint64_t key = engine::mix(number);
    cache.get_or_create(key, creator_of(key), [](const Value& value) { engine::consume(value.id); });
  };
  for (std::uint64_t number = 0; number < size; ++number) request(number);
  count("cache hit", size, request);
  count("cache miss", size, [&](std::uint64_t number) { request(size + number); });
}

void count_vector(std::uint64_t size) {
  state_vector::CoreAdapter<Value> vector;
  const auto request = [&](std::uint64_t id) {
    auto snapshot = vector.snapshot();
    engine::consume(vector.get_or_create(snapshot, id, creator_of(id))->id);
  };
  count("state-vector creation", size, request);
  count("state-vector hit", size, request);
  count("state-vector execution", size, [&](std::uint64_t number) {
    auto snapshot = vector.snapshot();
    const std::uint64_t first = number < 16 ? 0 : number - 16;
    for (std::uint64_t id = first; id < first + 16; ++id) engine::consume(vector.get(snapshot, id)->id);
  });
}

// The queue fills, and then drains.
template <std::size_t Words>
void count_queue(const char* push, const char* pop, std::uint64_t size) {
  SpscQueue<std::array<std::uint64_t, Words>> queue;
  count(push, size, [&](std::uint64_t number) { queue.push({number}); });
  count(pop, size, [&](std::uint64_t) { engine::consume(queue.pop()->front()); });
}

void count_config(std::uint64_t size) {
  const LazyConfig config(std::string(size, ' '));
  count("lazy-config read", size, [&](std::uint64_t) {
    static_cast<void>(config.read_text([](std::string_view text) { engine::consume(text.back()); }));
  });
}

void count_interner(std::uint64_t size) {
  using Object = interner::detail::Object<0>;
  interner::CoreAdapter objects;
  objects.register_type<Object>();
  const auto request = [&](std::uint64_t id) {
    engine::consume(objects.get<Object>(interner::detail::parameters_of(id))->stamp);
  };
  count("interner insertion", size, request);
  count("interner hit", size, request);
}

}  // namespace

int main() {
  for (std::uint64_t size = 1000; size <= 1'000'000; size *= 10) {
    count_cache(size);
    count_vector(size);
    count_interner(size);
    count_queue<1>("spsc-queue push, 8 bytes", "spsc-queue pop, 8 bytes", size);
    count_queue<8>("spsc-queue push, 64 bytes", "spsc-queue pop, 64 bytes", size);
    count_config(size);
  }
}
