// What a file's symbols and debug information say.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace stressprim::symbols {

struct SourceLine {
  std::string function;
  std::string file;
  int line = 0;
};

struct Function {
  std::string symbol;
  std::uintptr_t offset;
  std::size_t size;
  bool instrumented;  // its object was compiled with -fsanitize=thread
};

struct Member {
  std::string path;        // such as ".shards[3].count"
  std::size_t class_size;  // of what it starts from
  std::string class_name;  // without its scope and template arguments
};

class DebugInfo {
 public:
  // `file` need not be loaded. Throws engine::BadInput if it is no program or library.
  explicit DebugInfo(const std::filesystem::path& file);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  // The line at `offset` from the file's base, then each line that it was inlined into. Without debug information there
  // is one, with at most a function.
  const std::vector<SourceLine>& lines_at(std::uintptr_t offset);
  // The demangled symbol that covers `offset`, and how far into it that is.
  [[nodiscard]] std::pair<std::string, std::size_t> symbol_at(std::uintptr_t offset) const;

  // For what the code at `code` accesses: the member at `offset` of a global, or guesses at that of a block.
  std::optional<Member> member_of_global(std::uintptr_t code, const std::string& name, std::size_t offset);
  std::vector<Member> members_of_block(std::uintptr_t code, std::size_t block_size, std::size_t offset);

  // All that its debug information names.
  [[nodiscard]] std::vector<std::string> source_files() const;
  // The shared libraries that it names.
  [[nodiscard]] std::vector<std::string> needed_libraries() const;
  [[nodiscard]] bool defines(std::string_view symbol) const;

  // The symbols that it needs from elsewhere.
  [[nodiscard]] std::vector<std::string> imports() const;
  [[nodiscard]] std::vector<Function> functions() const;
  // The size of the function at each offset.
  [[nodiscard]] std::map<std::uintptr_t, std::size_t> function_extents() const;
  // The symbol whose address the loader puts at each offset.
  [[nodiscard]] std::map<std::uintptr_t, std::string> import_slots() const;
  // As much of this as is code.
  [[nodiscard]] std::string_view code_at(std::uintptr_t offset, std::size_t size) const;
  // Empty if there is none of that name.
  [[nodiscard]] std::string section(std::string_view name) const;

 private:
  template <class Visit>
  void for_each_symbol(Visit visit) const;

  template <class Visit>
  void for_each_section(Visit visit) const;

  mutable std::map<std::uintptr_t, std::string_view> code_;  // by offset, once it has been asked for
  Dwfl* session_;
  Dwfl_Module* module_;
  std::unordered_map<std::uintptr_t, std::vector<SourceLine>> lines_;
  // For each unit that has been looked into, the entry of the function that starts at each address.
  std::map<std::uintptr_t, std::map<std::uintptr_t, std::uintptr_t>> functions_;
};

std::string demangled(const std::string& symbol);

}  // namespace stressprim::symbols
