// Names for the addresses of one process, which may be another than this.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <stressprim/results/report/report.hpp>
#include <stressprim/scenarios/symbols/debug_info.hpp>
#include <stressprim/scenarios/symbols/loaded_file.hpp>

namespace stressprim::symbols {

class Symbols {
 public:
  // `program` stands in for the file that has no path.
  void set_files(std::vector<LoadedFile> files, const std::string& program = "/proc/self/exe");
  [[nodiscard]] const std::vector<LoadedFile>& files() const { return files_; }

  // For return addresses, the innermost first. An inlined call is a frame of its own.
  std::vector<results::Frame> stack(std::span<const std::uintptr_t> return_addresses);

  // "name" or "name+8" for an address within a global or a static; otherwise empty.
  std::string global_at(std::uintptr_t address);
  // The same in two parts.
  std::pair<std::string, std::size_t> symbol_at(std::uintptr_t address);
  // A path such as ".shards[3].count" for what a call stack accesses; empty unless the debug information settles it.
  std::string member_of_global(std::span<const std::uintptr_t> return_addresses, const std::string& name,
                               std::size_t offset);
  std::string member_of_block(std::span<const std::uintptr_t> return_addresses,
                              std::span<const std::uintptr_t> allocation, std::size_t size, std::size_t offset);
  // Null if it cannot be read.
  DebugInfo* info_of(const LoadedFile& file) {
    const LoadedFile* found = nullptr;
    return info_at(file.start, found);
  }

 private:
  // Null for an address in no file that can be read.
  DebugInfo* info_at(std::uintptr_t address, const LoadedFile*& file);
  std::string text_of_allocation(std::span<const std::uintptr_t> return_addresses);

  std::vector<LoadedFile> files_;
  std::map<std::string, std::unique_ptr<DebugInfo>> opened_;
};

// Whether it is in the standard library, a test framework or the harness.
bool is_plumbing(const results::Frame& frame);

// Without template arguments, parameters and return type, which would fill a screen.
std::string short_name(const std::string& function);

// The innermost frame that is not plumbing and has a line or, failing that, the best that there is.
results::Frame own_frame(const std::vector<results::Frame>& stack);

// "queue.hpp:12", or the function where there is no line.
std::string place_of(const results::Frame& frame);

}  // namespace stressprim::symbols
