// Reads each input as a trace. Its length chooses the format, so that any sample file can be a seed.
#include <array>
#include <cstdint>

#include <stressprim/scenarios/cache/trace_reader.hpp>

#include "parsed.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace stressprim;
  static const engine::Scenario trace = cache::trace_scenario();
  const auto read_as = [](const char* format, const char* column = "", const char* header = "auto",
                          const char* separator = "auto") {
    return engine::Params({{"format", format}, {"column", column}, {"header", header}, {"separator", separator}});
  };
  static const std::array ways{read_as("oracle-general"),
                               read_as("int32-be"),
                               read_as("auto"),
                               read_as("csv"),
                               read_as("csv", "key"),
                               read_as("csv", "2"),
                               read_as("csv", "1", "no"),
                               read_as("csv", "2", "yes"),
                               read_as("csv", "2", "auto", "space"),
                               read_as("arc")};
  constexpr std::size_t binary_ways = 2;
  const std::size_t way = size % ways.size();
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (way < binary_ways) {
    test::parsed(trace.load, bytes, ways[way]);
  } else {
    test::check_line_ends(trace.load, bytes, ways[way]);
  }
  return 0;
}
