// Which field an access is to.
#include <cctype>
#include <fstream>

#include <stressprim/scenarios/symbols/symbols.hpp>

namespace stressprim::symbols {
namespace {

// Empty if the file is gone.
std::string source_text(const std::string& file, int line) {
  std::ifstream source(file);
  std::string text;
  while (line-- > 0 && std::getline(source, text)) continue;
  return source ? text : "";
}

bool has_word(const std::string& text, const std::string& word) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

// The path as far as its last member that `text` names.
std::string named_part(std::string path, const std::string& text) {
  for (std::size_t dot = 0; (dot = path.rfind('.')) != std::string::npos; path.resize(dot)) {
    if (has_word(text, path.substr(dot + 1, path.find('[', dot) - dot - 1))) return path;
  }
  return {};
}

}  // namespace

std::string Symbols::member_of_global(std::span<const std::uintptr_t> return_addresses, const std::string& name,
                                      std::size_t offset) {
  const std::string unqualified = name.substr(name.rfind(':') + 1);
  for (const std::uintptr_t address : return_addresses) {
    const LoadedFile* file = nullptr;
    DebugInfo* info = info_at(address - 1, file);
    if (info == nullptr) continue;
    if (const auto member = info->member_of_global(address - 1 - file->base, unqualified, offset)) return member->path;
  }
  return {};
}

// The full name of the library's template that allocates, such as `allocator<Slot>::allocate`, or else the line that
// does.
std::string Symbols::text_of_allocation(std::span<const std::uintptr_t> return_addresses) {
  for (const std::uintptr_t address : return_addresses) {
    const LoadedFile* file = nullptr;
    DebugInfo* info = info_at(address - 1, file);
    if (info == nullptr) continue;
    for (const SourceLine& source : info->lines_at(address - 1 - file->base)) {
      if (!is_plumbing({short_name(source.function), source.file, source.line, file->path}))
        return source_text(source.file, source.line);
      if (source.function.find('<') != std::string::npos) return source.function;
    }
  }
  return {};
}

// Many classes fit a block by their size alone. So a guess counts only if the accessing line names the member and, for
// an array, the allocation names the class. The largest class is the best, since the smaller ones may be its members.
// Two that disagree settle nothing.
std::string Symbols::member_of_block(std::span<const std::uintptr_t> return_addresses,
                                     std::span<const std::uintptr_t> allocation, std::size_t size, std::size_t offset) {
  const results::Frame own = own_frame(stack(return_addresses));
  const std::string accessing = source_text(own.file, own.line);
  const std::string allocating = text_of_allocation(allocation);
  Member best{{}, 0};
  for (const std::uintptr_t address : return_addresses) {
    const LoadedFile* file = nullptr;
    DebugInfo* info = info_at(address - 1, file);
    if (info == nullptr) continue;
    for (Member guess : info->members_of_block(address - 1 - file->base, size, offset)) {
      guess.path = named_part(guess.path, accessing);
      if (guess.path.empty() || (guess.class_size != size && !has_word(allocating, guess.class_name))) continue;
      if (guess.class_size > best.class_size) best = guess;
      if (guess.class_size < best.class_size || best.path.empty() || best.path.ends_with(guess.path)) continue;
      best.path = guess.path.ends_with(best.path) ? guess.path : "";
    }
    if (best.class_size == size) break;
  }
  return best.path;
}

}  // namespace stressprim::symbols
