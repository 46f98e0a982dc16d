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

  // Throws BadInput beyond 16 GiB, or if all such files together would take three quarters of the machine's memory.
  void append(std::span<const std::byte> bytes);
  // Fills `buffer` with what starts at `offset`, and falls short only at the end.
  [[nodiscard]] std::size_t read(std::size_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::filesystem::path path() const;

 private:
  int descriptor_;
  std::size_t size_ = 0;
};

// Maps a file for the rest of this process's life, with every page present.
std::span<const std::byte> map_file(const std::filesystem::path& path);

}  // namespace stressprim::engine
