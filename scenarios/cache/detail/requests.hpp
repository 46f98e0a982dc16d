// What the timed scenarios share: keys, values, parameters, and one checked request.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <stressprim/scenarios/cache/detail/adapter.hpp>
#include <stressprim/scenarios/engine/plugin.hpp>

namespace stressprim::cache::detail {

// A value of 48 bytes that says which key it belongs to.
struct Payload {
  Id owner = 0;
  std::array<std::uint64_t, 5> filling{};
};

// The first kinds of every scenario. A call that waits for another's creator counts as a hit.
enum Outcome { hit, miss, failed };

// Keys of more than 8 bytes are strings that end in their id, so that hashing and comparing read all of them.
inline Id id_of(Id key) { return key; }

inline Id id_of(const std::string& key) {
  Id id = 0;
  std::memcpy(&id, key.data() + key.size() - sizeof id, sizeof id);
  return id;
}

// Distinct keys with no pattern that a hash could profit from.
template <class Key>
std::vector<Key> make_keys(std::size_t count, std::uint64_t seed, std::size_t bytes = sizeof(Id)) {
  std::vector<Key> keys;
  keys.reserve(count);
  for (engine::Random random(seed); keys.size() < count;) {
    const Id id = random.next();
    if constexpr (std::is_same_v<Key, Id>) {
      keys.push_back(id);
    } else {
      std::memcpy(keys.emplace_back(bytes, 'k').data() + bytes - sizeof id, &id, sizeof id);
    }
  }
  return keys;
}

inline constexpr double largest_capacity = 1e7;

inline engine::Parameter capacity_parameter(double least = 1) {
  return {.name = "capacity",
          .description = "Entries that the cache may hold",
          .initial = std::int64_t{1024},
          .min = least,
          .max = largest_capacity,
          .always_in_id = true};
}

inline engine::Parameter create_cost_parameter() {
  return {.name = "create_cost", .description = "Nanoseconds that a creator works", .initial = std::int64_t{0}};
}

// Those that `Traffic` reads, then a scenario's own.
inline std::vector<engine::Parameter> traffic_parameters(std::vector<engine::Parameter> further = {}) {
  std::vector<engine::Parameter> all{capacity_parameter(),
                                     {.name = "skew",
                                      .description = "Zipf exponent of the keys' popularity; 0 is uniform",
                                      .initial = 0.99,
                                      .max = 10},
                                     create_cost_parameter()};
  all.insert(all.end(), further.begin(), further.end());
  return all;
}

struct Burn {
  void operator()(const auto& /*key*/) const { engine::burn(cost); }

  engine::Nanoseconds cost = 0;
};

// One worker's checked requests. Its creator is built once, so that a hit spends no time on that.
template <class Key, class Prepare = Burn>
class Client {
 public:
  // Each creation calls `prepare(key)`, and then succeeds.
  explicit Client(Prepare prepare = {}) : prepare_(std::move(prepare)) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  template <class Cache>
  [[gnu::always_inline]] Outcome request(Cache& cache, const Key& key) {
    const std::uint64_t misses_before = misses_;
    key_ = &key;
    Id owner = 0;
    const bool answered = cache.get_or_create(key, creator_, [&](const Payload& value) { owner = value.owner; });
    engine::require(answered, "get_or_create failed, though no creator of that key did");
    engine::require(owner == id_of(key), "a key gave another key's value");
    return misses_ == misses_before ? hit : miss;
  }

  std::uint64_t misses() const { return misses_; }

 private:
  struct Creator {
    std::optional<Payload> operator()() const {
      ++client->misses_;
      client->prepare_(*client->key_);
      return Payload{id_of(*client->key_)};
    }

    Client* client;
  };

  const Creator creator_{this};
  Prepare prepare_;
  const Key* key_ = nullptr;
  std::uint64_t misses_ = 0;
};

template <class Probe>
void count_requests(Probe& probe, std::uint64_t requests, std::uint64_t misses) {
  probe.count("hits", requests - misses);
  probe.count("misses", misses);
}

inline void add_hit_ratio(engine::Counters& counters) {
  const double requests = counters["hits"] + counters["misses"];
  if (requests > 0) counters["hit_ratio"] = counters["hits"] / requests;
}

// Once the workers have stopped. Creations that overlapped may each have left one entry too many.
template <class Cache>
void require_bounded(Cache& cache, std::size_t capacity, std::size_t overlapping) {
  if constexpr (HasSize<Cache> && ExactCapacity<Cache>) {
    engine::require(static_cast<std::size_t>(cache.size()) <= capacity + overlapping,
                    "the cache holds more entries than its capacity");
  }
}

inline constexpr std::size_t keys_per_place_in_churn = 10;

// Requests by Zipf's law, drawn before the clock starts.
template <class Key>
class Traffic {
 public:
  // One worker's way through the requests. Each has its own stride: on the same path, one would fall in behind another
  // and hit whatever that one had just created.
  class Route {
   public:
    // Inlined, so that the route stays in registers.
    [[gnu::always_inline]] Route(const Traffic& traffic, std::size_t worker)
        : keys_(traffic.keys_.data()),
          ranks_(traffic.ranks_.data()),
          mask_(traffic.ranks_.size() - 1),
          position_(engine::mix(worker)),
          stride_(2 * worker + 1) {}

    [[gnu::always_inline]] const Key& next() { return keys_[ranks_[(position_ += stride_) & mask_]]; }

   private:
    const Key* keys_;
    const std::uint32_t* ranks_;
    std::size_t mask_;
    std::size_t position_;
    std::size_t stride_;
  };

  Traffic(const engine::Setup& setup, std::size_t keys_per_place, std::size_t key_bytes = sizeof(Id))
      : capacity(setup.params.size("capacity")),
        create_cost(setup.params.integer("create_cost")),
        keys_(make_keys<Key>(capacity * keys_per_place, setup.seed, key_bytes)) {
    engine::Random random(setup.seed, 1);
    const std::size_t length = std::bit_ceil(std::max(least_requests, requests_per_place * capacity));
    ranks_ = engine::zipf_sequence(random, length, keys_.size(), setup.params.real("skew"));
    choose_residents();
  }

  [[gnu::always_inline]] Route route(std::size_t worker) const { return Route(*this, worker); }

  // Fills the cache with what LRU would hold after the requests, so that a slow cache, which gets through few of them,
  // has the same hit ratio as a fast one.
  template <class Cache>
  void warm(Cache& cache) const {
    Client<Key> client;
    for (const std::uint32_t rank : residents_) client.request(cache, keys_[rank]);
  }

  const std::size_t capacity;
  const engine::Nanoseconds create_cost;

 private:
  // Enough for the cache to have turned over several times when the requests repeat.
  // A sanitizer build, which measures nothing, would take seconds to draw that many.
  static constexpr std::size_t least_requests = stressprim::detail::checking_build ? 4096 : std::size_t{1} << 16;
  static constexpr std::size_t requests_per_place = stressprim::detail::checking_build ? 4 : 16;

  void choose_residents() {
    std::vector<bool> chosen(keys_.size());
    const auto choose = [&](std::uint32_t rank) {
      if (residents_.size() == capacity || chosen[rank]) return;
      chosen[rank] = true;
      residents_.push_back(rank);
    };
    std::for_each(ranks_.rbegin(), ranks_.rend(), choose);
    for (std::uint32_t rank = 0; residents_.size() < capacity; ++rank) choose(rank);
    std::reverse(residents_.begin(), residents_.end());
  }

  std::vector<Key> keys_;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::uint32_t> residents_;  // least recently used first
};

}  // namespace stressprim::cache::detail
