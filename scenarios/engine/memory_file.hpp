// Bytes that child processes can open by path, and that vanish with this process however it ends.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace stressprim::engine {

class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  void append(std::span<const std::byte> bytes);
  [[nodiscard]] std::filesystem::path path() const;

 private:
  int descriptor_;
};

// Maps a file for the rest of this process's life, with every page present.
std::span<const std::byte> map_file(const std::filesystem::path& path);

}  // namespace stressprim::engine
