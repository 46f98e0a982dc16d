// All of its work is in a library that is not instrumented.
#include <stressprim/describe.hpp>

long count_in_library();

STRESSPRIM_PLUGIN(registry) {
  struct Handle {};
  stressprim::describe("unseen", stressprim::ops::op("add", [](Handle&) { count_in_library(); }))
      .add<Handle>(registry, "it");
}
