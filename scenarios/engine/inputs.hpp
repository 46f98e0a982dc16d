// Reads --input files, plain or compressed, through a scenario's `load`, and keeps the results.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <stressprim/scenarios/engine/detail/registry.hpp>
#include <stressprim/scenarios/engine/input_source.hpp>
#include <stressprim/scenarios/engine/memory_file.hpp>

namespace stressprim::engine {

struct InputFile {
  std::string name;    // as the user gave it; empty for no input
  InputSource source;  // where its bytes can be read again and again, by child processes too
};

struct ParsedInput {
  std::filesystem::path path;
  std::string digest;  // of the parsed bytes, so line ends and compression do not change a case's id
};

// Paths that it returns are good while it lives. Errors are BadInput and name the file.
class Inputs {
 public:
  // "-" is standard input. A pipe may be opened and parsed many times.
  InputFile open(const std::string& name);

  ParsedInput parse(const InputFile& file, const Scenario& scenario, const Params& params);

 private:
  struct Parsed {
    MemoryFile file;
    std::string digest;
  };

  std::map<std::string, InputSource> opened_;
  std::map<std::string, Parsed> parsed_;
};

}  // namespace stressprim::engine
