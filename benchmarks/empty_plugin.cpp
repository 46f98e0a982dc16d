// A cache that does nothing, so that all that `cache hit` measures of it is the harness: see harness_cost.sh.
#include <optional>

#include <stressprim/scenarios/cache/plugin.hpp>

template <class Key, class Value>
struct EmptyCache {
  explicit EmptyCache(std::size_t) {}

  bool get_or_create(const Key&, auto&& create, auto&& read) {
    const std::optional<Value> value = create();
    if (value) read(*value);
    return value.has_value();
  }
};

STRESSPRIM_PLUGIN(registry) { stressprim::cache::add<EmptyCache>(registry, "empty"); }
