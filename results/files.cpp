#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stressprim/results/errors.hpp>
#include <stressprim/results/files.hpp>
#include <stressprim/results/units.hpp>

namespace stressprim::results {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin && file != stdout) std::fclose(file);
  }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw OutputError(fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path, std::strerror(error)));
}

// Where a chain of links ends, even if nothing is there yet. Links in /proc stand for open files and are not followed.
fs::path link_target(const std::string& path) {
  constexpr int max_links = 40;
  std::error_code error;
  fs::path target = path;
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    if (links == max_links) cannot_write(path, ELOOP);
    const fs::path folder = fs::canonical(fs::absolute(target).parent_path(), error);
    if (folder.string().starts_with("/proc/")) break;
    target = folder / fs::read_symlink(target, error);
  }
  return target;
}

bool write_all(std::FILE* file, std::string_view content) {
  return std::fwrite(content.data(), 1, content.size(), file) == content.size() && std::fflush(file) == 0;
}

// A file beside its target, which is removed unless it has taken the target's place.
class Replacement {
 public:
  explicit Replacement(const std::string& path) : path_(path), target_(link_target(path)) {
    std::error_code error;
    if (path.empty()) cannot_write("''", ENOENT);
    if (fs::is_directory(target_, error)) cannot_write(path, EISDIR);
    if (::access(target_.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
    // Shards in different containers may share both a folder and a process id.
    for (int attempt = 0; !file_; ++attempt) {
      temporary_ = target_.parent_path() / fmt::format(".stressprim-{}-{}.tmp", ::getpid(), attempt);
      file_.reset(std::fopen(temporary_.c_str(), "wxe"));
      if (!file_ && errno != EEXIST) cannot_write(path, errno);
    }
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!committed_) ::unlink(temporary_.c_str());
  }

  void commit(std::string_view content) {
    const int descriptor = ::fileno(file_.get());
    if (struct stat old; ::stat(target_.c_str(), &old) == 0) ::fchmod(descriptor, old.st_mode & ACCESSPERMS);
    committed_ = write_all(file_.get(), content) && std::fclose(file_.release()) == 0 &&
                 ::rename(temporary_.c_str(), target_.c_str()) == 0;
    if (!committed_) cannot_write(path_, errno);
  }

 private:
  std::string path_;
  fs::path target_;
  fs::path temporary_;
  File file_;
  bool committed_ = false;
};

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const std::string name = path == "-" ? "standard input" : path;
  const auto unreadable = [&] { return InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno))); };
  const auto too_large = [&] {
    return InputError(
        fmt::format("{}: larger than the limit of {}", name, format_bytes(static_cast<double>(max_bytes))));
  };
  const File file(path == "-" ? stdin : std::fopen(path.c_str(), "re"));
  if (!file) throw unreadable();
  std::string content;
  struct stat info{};
  const bool regular = ::fstat(::fileno(file.get()), &info) == 0 && S_ISREG(info.st_mode);
  if (regular) {
    if (static_cast<std::size_t>(info.st_size) > max_bytes) throw too_large();
    content.reserve(static_cast<std::size_t>(info.st_size));
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    if (content.size() + size > max_bytes) throw too_large();
    if (!regular && std::memchr(block.data(), 0, size) != nullptr) {
      throw InputError(fmt::format("{}: not UTF-8 text; is it compressed, or UTF-16?", name));
    }
    content.append(block.data(), size);
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return content;
}

bool is_stream(const std::string& path) {
  std::error_code error;
  return path == "-" || fs::is_other(path, error) || fs::is_symlink(link_target(path), error);
}

void check_writable(const std::string& path) {
  if (!is_stream(path)) {
    const Replacement trial(path);
  } else if (path == "-") {
    if ((::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY) cannot_write(path, EBADF);
  } else if (::access(path.c_str(), W_OK) != 0) {
    cannot_write(path, errno);
  }
}

void write_file(const std::string& path, std::string_view content) {
  if (!is_stream(path)) return Replacement(path).commit(content);
  const File stream(path == "-" ? stdout : std::fopen(path.c_str(), "ae"));
  if (!stream || !write_all(stream.get(), content)) cannot_write(path, errno);
}

}  // namespace stressprim::results
