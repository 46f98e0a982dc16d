// All of its work is in a library that is not instrumented.
#include <stressprim/describe.hpp>

long count_in_library();

struct Handle {};

STRESSPRIM_PLUGIN(registry) {
  stressprim::describe("unseen", stressprim::ops::op("add", [](Handle&) { count_in_library(); }))
      .add<Handle>(registry, "it");
}
