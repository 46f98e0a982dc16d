#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/engine/input_source.hpp>
#include <stressprim/scenarios/engine/memory_file.hpp>

namespace stressprim::engine {
namespace {

using OpenFile = std::shared_ptr<std::FILE>;

OpenFile open_file(const std::string& path) {
  if (path == "-") return {stdin, [](std::FILE*) {}};
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) throw BadInput(std::strerror(errno));
  return {file, [](std::FILE* opened) { std::fclose(opened); }};
}

std::size_t read_block(std::FILE* file, std::span<char> buffer) {
  if (buffer.empty() || std::feof(file) != 0) return 0;
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file);
  if (std::ferror(file) != 0) throw BadInput(std::strerror(errno));
  return size;
}

}  // namespace

class InputSource::Pipe {
 public:
  explicit Pipe(OpenFile file) : file_(std::move(file)) {}

  std::size_t read(std::size_t offset, std::span<char> buffer) {
    const std::size_t kept = kept_.read(offset, buffer);
    const std::size_t fresh = read_block(file_.get(), buffer.subspan(kept));
    kept_.append(std::as_bytes(buffer.subspan(kept, fresh)));
    return kept + fresh;
  }

  std::string path_of_whole() {
    std::vector<char> block(std::size_t{64} << 10);
    while (read(kept_.size(), block) != 0) {
    }
    return kept_.path();
  }

 private:
  OpenFile file_;
  MemoryFile kept_;
};

InputSource InputSource::open(const std::string& name) {
  OpenFile file = open_file(name);
  const int descriptor = ::fileno(file.get());
  struct stat info{};
  if (::fstat(descriptor, &info) != 0) throw BadInput(std::strerror(errno));
  if (S_ISDIR(info.st_mode)) throw BadInput("it is a directory, not a file");
  if (S_ISCHR(info.st_mode) && ::isatty(descriptor) == 0) {
    char first = 0;
    throw BadInput(read_block(file.get(), {&first, 1}) == 0 ? "the file is empty"
                                                            : "it is a device, not a file or a pipe");
  }
  // A file that has been deleted, as the shell's here-documents are, has no path that others could open.
  if (name != "-" && S_ISREG(info.st_mode) && info.st_nlink != 0) return std::filesystem::canonical(name).string();
  InputSource source;
  source.pipe_ = std::make_shared<Pipe>(std::move(file));
  return source;
}

ByteSource InputSource::read() const {
  if (!pipe_) return [file = open_file(file_)](std::span<char> buffer) { return read_block(file.get(), buffer); };
  return [pipe = pipe_, offset = std::size_t{0}](std::span<char> buffer) mutable {
    const std::size_t size = pipe->read(offset, buffer);
    offset += size;
    return size;
  };
}

std::string InputSource::shared_path() const { return pipe_ ? pipe_->path_of_whole() : file_; }

}  // namespace stressprim::engine
