// What a library's symbols and debug information say.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace stressprim::explore {

struct SourceLine {
  std::string file;
  int line = 0;
};

struct Function {
  std::string symbol;
  std::uintptr_t offset;
  std::size_t size;
  bool instrumented;  // its object was compiled with -fsanitize=thread
};

class DebugInfo {
 public:
  // `file` need not be loaded. Throws engine::BadInput if it is no shared library.
  explicit DebugInfo(const std::filesystem::path& file);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  // The line at `offset` from the start of the library, then each line that it was inlined into.
  const std::vector<SourceLine>& lines_at(std::uintptr_t offset);

  // The symbols that it needs from elsewhere.
  [[nodiscard]] std::vector<std::string> imports() const;
  [[nodiscard]] std::vector<Function> functions() const;
  // Empty if there is none of that name.
  [[nodiscard]] std::string section(std::string_view name) const;

 private:
  template <class Visit>
  void for_each_symbol(Visit visit) const;

  Dwfl* session_;
  Dwfl_Module* module_;
  std::unordered_map<std::uintptr_t, std::vector<SourceLine>> lines_;
};

std::string demangled(const std::string& symbol);

}  // namespace stressprim::explore
