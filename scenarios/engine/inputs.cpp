#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory>
#include <vector>

#include <archive.h>
#include <fmt/core.h>

#include <stressprim/scenarios/engine/detail/random.hpp>
#include <stressprim/scenarios/engine/inputs.hpp>
#include <stressprim/scenarios/engine/quantities.hpp>

namespace stressprim::engine {
namespace {

constexpr std::size_t input_block = std::size_t{1} << 20;
constexpr std::uint64_t largest_input = std::uint64_t{16} << 30;  // parsed, or piped

void check_input_size(std::uint64_t bytes) {
  if (bytes > largest_input) throw BadInput(fmt::format("it needs more than the limit of {} GiB", largest_input >> 30));
}

class ArchiveInput final : public Input {
 public:
  ArchiveInput(const InputFile& file, MemoryFile& output) : name_(file.name), output_(output) {
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_filter_bzip2, archive_read_support_format_raw, archive_read_support_format_empty}) {
      support(archive_.get());
    }
    if (archive_read_open_filename(archive_.get(), file.path.c_str(), input_block) != ARCHIVE_OK) throw damaged();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) throw BadInput("the file is empty");
    if (status != ARCHIVE_OK) throw damaged();
    pending_.reserve(input_block);
  }

  [[nodiscard]] const std::string& name() const override { return name_; }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && !ended_) {
      const la_ssize_t got = archive_read_data(archive_.get(), buffer.data() + filled, buffer.size() - filled);
      if (got < 0) throw damaged();
      ended_ = got == 0;
      filled += static_cast<std::size_t>(got);
    }
    return filled;
  }

  void emit(std::span<const std::byte> parsed) override {
    pending_.insert(pending_.end(), parsed.begin(), parsed.end());
    if (pending_.size() >= input_block) flush(pending_.size() / sizeof digest_ * sizeof digest_);
  }

  // Returns the digest of all that was emitted.
  std::string finish() {
    flush(pending_.size());
    if (emitted_ == 0) throw BadInput("the file is empty but for blank lines");
    return fmt::format("{:012x}", mix(digest_ + emitted_) >> 16);
  }

 private:
  void flush(std::size_t size) {
    for (std::size_t at = 0; at < size; at += sizeof digest_) {
      std::uint64_t word = 0;
      std::memcpy(&word, pending_.data() + at, std::min(sizeof word, size - at));
      digest_ = mix(digest_ ^ word) + 1;
    }
    check_input_size(emitted_ += size);
    output_.append(std::span(pending_).first(size));
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(size));
  }

  [[nodiscard]] BadInput damaged() const {
    const char* cause = archive_error_string(archive_.get());
    return BadInput(fmt::format("the file is truncated or damaged ({})", cause != nullptr ? cause : "it ends early"));
  }

  std::string name_;
  MemoryFile& output_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  bool ended_ = false;
  std::vector<std::byte> pending_;
  std::uint64_t emitted_ = 0;
  std::uint64_t digest_ = 0;
};

void spool(std::istream& from, MemoryFile& to) {
  std::vector<char> block(input_block);
  std::uint64_t total = 0;
  while (from.read(block.data(), static_cast<std::streamsize>(block.size())), from.gcount() > 0) {
    const auto size = static_cast<std::size_t>(from.gcount());
    check_input_size(total += size);
    to.append(std::as_bytes(std::span(block).first(size)));
  }
}

BadInput input_error(const std::string& name, std::string_view cause) {
  return BadInput(fmt::format("{}: {}", name == "-" ? "standard input" : name, cause));
}

}  // namespace

InputFile Inputs::open(const std::string& name) {
  if (const auto kept = pipes_.find(name); kept != pipes_.end()) return {name, kept->second.path()};
  try {
    std::ifstream file;
    if (name != "-") {
      file.open(name, std::ios::binary);
      if (!file) throw BadInput(std::strerror(errno));
      if (std::filesystem::is_directory(name)) throw BadInput("it is a directory, not a file");
      if (std::filesystem::is_regular_file(name)) return {name, std::filesystem::canonical(name)};
    }
    spool(name == "-" ? std::cin : file, pipes_[name]);
    return {name, pipes_[name].path()};
  } catch (const BadInput& error) {
    throw input_error(name, error.what());
  }
}

ParsedInput Inputs::parse(const InputFile& file, const Scenario& scenario, const Params& params) {
  std::string key = fmt::format("{}\n{}\n{}", file.name, scenario.primitive, scenario.name);
  for (const Parameter& parameter : scenario.params) {
    if (parameter.shapes_input) key += "\n" + to_string(params.at(parameter.name));
  }
  const auto [entry, fresh] = parsed_.try_emplace(key);
  Parsed& parsed = entry->second;
  try {
    if (fresh) {
      ArchiveInput input(file, parsed.file);
      scenario.load(input, params);
      parsed.digest = input.finish();
    }
  } catch (const BadInput& error) {
    parsed_.erase(entry);
    throw input_error(file.name, error.what());
  }
  return {parsed.file.path(), parsed.digest};
}

}  // namespace stressprim::engine
