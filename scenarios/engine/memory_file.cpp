#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/memory_file.hpp>

namespace stressprim::engine {
namespace {

HarnessError cannot_hold_input() {
  return HarnessError(fmt::format("the input could not be held in memory: {}", std::strerror(errno)));
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(::memfd_create("stressprim-input", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw cannot_hold_input();
}

MemoryFile::~MemoryFile() { ::close(descriptor_); }

void MemoryFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) throw cannot_hold_input();
    bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

std::filesystem::path MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_); }

std::span<const std::byte> map_file(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw cannot_hold_input();
  const auto size = static_cast<std::size_t>(::lseek(descriptor, 0, SEEK_END));
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0);
  ::close(descriptor);
  if (start == MAP_FAILED) throw cannot_hold_input();
  return {static_cast<const std::byte*>(start), size};
}

}  // namespace stressprim::engine
