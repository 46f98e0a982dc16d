// Where the bytes of an --input come from: a regular file, or a pipe that is kept in memory as far as it has been read.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include <stressprim/scenarios/engine/decompress.hpp>

namespace stressprim::engine {

// Errors are BadInput. Copies share a pipe.
class InputSource {
 public:
  InputSource() = default;
  InputSource(std::string regular_file) : file_(std::move(regular_file)) {}

  // "-" is standard input. Nothing is read yet, so that a parser can refuse an endless pipe at its first bad byte.
  static InputSource open(const std::string& name);

  // The bytes, from the start.
  [[nodiscard]] ByteSource read() const;

  // A path at which child processes find all the bytes, while a copy of this lives. A pipe is read to its end first.
  [[nodiscard]] std::string shared_path() const;

 private:
  class Pipe;

  std::string file_;
  std::shared_ptr<Pipe> pipe_;
};

}  // namespace stressprim::engine
