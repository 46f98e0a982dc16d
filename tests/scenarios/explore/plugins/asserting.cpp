// Subjects that use GoogleTest's assertions.
#include <gtest/gtest.h>

#include "tally.hpp"

namespace {

template <int most>
int take_at_most(std::atomic<int>& next) {
  const int ticket = next++;
  EXPECT_LE(ticket, most) << "too many tickets";
  return ticket;
}

int take_and_catch(std::atomic<int>& next) {
  try {
    ADD_FAILURE();
  } catch (const std::exception&) {
  }
  return next++;
}

}  // namespace

STRESSPRIM_PLUGIN(registry) {
  using namespace tally;
  registry.add(engine::Primitive{.name = "tally", .contract = check::contract<Model>()});
  add<take_at_most<1000>>(registry, "holds");
  add<take_at_most<0>>(registry, "fails");
  add<take_and_catch>(registry, "catches");
}
