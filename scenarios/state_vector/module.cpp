#include <array>
#include <cstddef>

#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/state_vector/core.hpp>
#include <stressprim/scenarios/state_vector/detail/generator.hpp>
#include <stressprim/scenarios/state_vector/plugin.hpp>
#include <stressprim/scenarios/state_vector/reference.hpp>

namespace stressprim::state_vector::detail {
namespace {

// The limit for reads: a plain array.
class Unsynchronised {
 public:
  struct Snapshot {};

  Snapshot snapshot() { return {}; }
  Value* get_or_create(Snapshot&, std::size_t id, auto&& create) { return &(values_[id] = *create()); }
  Value* get(Snapshot&, std::size_t id) { return &values_[id]; }

 private:
  std::array<Value, micro_ids> values_;
};

void add_primitive(engine::Registry& registry) {
  registry.add(engine::Primitive{.name = primitive_name,
                                 .description = "Lazily created values at dense ids, read through snapshots",
                                 .contract = check::contract<GeneratedModel>(),
                                 .peers = {{"tbb-vector", "libtbb-dev"}, {"tbb-hash-map", "libtbb-dev"}}});
  registry.add(Execute<Core<Value>>::describe());
  registry.add(Fill<Core<Value>>::describe());
  registry.add(Erase<Core<Value>>::describe());
  registry.add(Flaky<Core<Value>>::describe());
}

}  // namespace
}  // namespace stressprim::state_vector::detail

STRESSPRIM_PLUGIN(registry) {
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });
  using namespace stressprim::state_vector;
  using namespace stressprim::state_vector::detail;
  using Kind = stressprim::engine::ImplementationKind;
  add_primitive(registry);
  add<Core>(registry, "core", {"Pages of slots that never move; a snapshot is an epoch guard", Kind::core});
  add<Reference>(registry, "reference", {"XLA's design: one mutex and a table copied per creation", Kind::reference});
  if constexpr (stressprim::engine::timed_loops) add_read_micros<Unsynchronised>(registry, "unsynchronised");
}
