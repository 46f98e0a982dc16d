#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/interner/core_adapter.hpp>
#include <stressprim/scenarios/interner/model.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>
#include <stressprim/scenarios/interner/reference.hpp>
#include <stressprim/scenarios/interner/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });
  namespace engine = stressprim::engine;
  using namespace stressprim::interner;

  registry.add(engine::Primitive{
      .name = detail::primitive_name,
      .description = "One immutable object for each type and set of parameters",
      .contract = stressprim::check::contract<Model>(),
      .peers = {{"mlir", "libmlir-14-dev llvm-14-dev"}, {"tbb", "libtbb-dev"}, {"libcuckoo", "libcuckoo-dev"}}});
  registry.add(detail::describe_hit());
  registry.add(detail::describe_insert());
  registry.add(detail::describe_nested());
  registry.add(detail::describe_collide());
  registry.add(detail::describe_singleton());

  add<CoreAdapter>(registry, "core",
                   {"Lock-free hits; constructors run outside all locks", engine::ImplementationKind::core});
  add<Reference>(registry, "reference",
                 {"Multimaps under one spin lock, as in PaddlePaddle", engine::ImplementationKind::reference});
  if constexpr (engine::timed_loops) {
    registry.add(engine::Micro{detail::primitive_name, "hit", "unsynchronised", &detail::micro_hit<Unsynchronised>});
  }
}
