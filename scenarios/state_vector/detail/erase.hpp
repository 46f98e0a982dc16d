#pragma once

#include <cstddef>
#include <cstdint>

#include <stressprim/scenarios/state_vector/detail/value.hpp>

namespace stressprim::state_vector::detail {

template <class Vector>
class Erase {
 public:
  static engine::Scenario describe() {
    return {.primitive = primitive_name,
            .name = "erase",
            .description = "Executions that create what they miss, some of which also erase an id",
            .kinds = {"execute", "erase"},
            .params = {ids_parameter(1024),
                       {.name = "erase_every",
                        .description = "One execution in this many erases",
                        .initial = std::int64_t{100},
                        .min = 1}}};
  }

  explicit Erase(const engine::Setup& setup)
      : ids_(setup.params.size("ids")), erase_every_(setup.params.size("erase_every")), executions_(ids_, setup.seed) {
    create_all(vector_, ids_);
  }

  template <class Probe>
  void work(Probe& probe) {
    const auto ids_of = executions_.for_worker(probe.worker());
    Tally tally;
    std::size_t until_erase = erase_every_;
    probe.loop([&](std::uint64_t i) {
      const bool erases = --until_erase == 0;
      if (erases) until_erase = erase_every_;
      execute(ids_of(i), erases, tally);
      return erases ? erasing : reading;
    });
    probe.count("creations", tally.creations);
    probe.count("erasures", tally.erasures);
  }

  void finish(engine::Counters& counters) {
    auto snapshot = vector_.snapshot();
    double absent = 0;
    for (std::size_t id = 0; id < ids_; ++id) absent += vector_.get(snapshot, id) ? 0 : 1;
    engine::require(counters["erasures"] - counters["creations"] == absent,
                    "creations and erasures do not add up to the values that are left");
  }

 private:
  enum Kinds { reading, erasing };

  struct Tally {
    std::uint64_t creations = 0;
    std::uint64_t erasures = 0;
  };

  void execute(const Executions::Ids& ids, bool erases, Tally& tally) {
    auto snapshot = vector_.snapshot();
    for (const std::uint32_t id : ids) {
      const auto counted_creator = [&tally, id] {
        ++tally.creations;
        return creator_of(id)();
      };
      require_value(vector_.get_or_create(snapshot, id, counted_creator), id);
    }
    if (erases && vector_.erase(snapshot, ids.front())) ++tally.erasures;
  }

  std::size_t ids_;
  std::size_t erase_every_;
  Executions executions_;
  Vector vector_;
};

}  // namespace stressprim::state_vector::detail
