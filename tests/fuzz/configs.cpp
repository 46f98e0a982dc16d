// Reads each input as a file of configs.
#include <cstdint>

#include <stressprim/scenarios/lazy_config/input.hpp>

#include "parsed.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace stressprim;
  test::check_line_ends(lazy_config::load_configs, {reinterpret_cast<const char*>(data), size}, {});
  return 0;
}
