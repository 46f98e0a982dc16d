#include <stressprim/core/detail/coverage.hpp>
#include <stressprim/scenarios/interner/adapters.hpp>
#include <stressprim/scenarios/interner/faults.hpp>
#include <stressprim/scenarios/interner/plugin.hpp>
#include <stressprim/scenarios/interner/reference.hpp>
#include <stressprim/scenarios/interner/unsynchronised.hpp>

STRESSPRIM_PLUGIN(registry) {
  using namespace stressprim::interner;
  namespace engine = stressprim::engine;
  using Kind = engine::ImplementationKind;
  stressprim::detail::observe_rare_paths([](const char* counter) { stressprim::check::cover(counter); });

#ifndef STRESSPRIM_EXPLORE
  static constexpr detail::Loops unsynchronised{
      detail::make_interner<Unsynchronised, detail::FourTypes<detail::Hashing::good, false>>};
  engine::bind_limit(registry, detail::primitive_name, &unsynchronised);
#endif
  add<CoreAdapter>(registry, "core", {"Lock-free hits; constructors run outside all locks", Kind::core});
  add<Reference>(registry, "reference", {"Multimaps under one spin lock, as in PaddlePaddle", Kind::reference});
#ifndef STRESSPRIM_CONTENTION
  add_faults(registry);
#endif
}
