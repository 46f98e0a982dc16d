#include <array>
#include <string_view>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/symbols/symbols.hpp>

namespace stressprim::symbols {
namespace {

bool mentions_any(const std::string& text, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return text.find(mark) != std::string::npos; });
}

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

bool is_plumbing(const results::Frame& frame) {
  if (frame.function.starts_with("stressprim::described::")) return true;
  if (frame.line != 0) {
    return mentions_any(frame.file, {"/include/c++/",
                                     "/libstdc++-v3/",
                                     "/libgcc/",
                                     "/lib/gcc/",
                                     "/clang/",
                                     "/bits/",
                                     "/absl/",
                                     "/gtest/",
                                     "/gmock/",
                                     "/googletest/src/",
                                     "/catch2/",
                                     "/catch.hpp",
                                     "/catch_amalgamated",
                                     "/doctest.h",
                                     "/scenarios/check/",
                                     "/scenarios/describe/detail/",
                                     "/spsc_queue/detail/bounded.hpp",
                                     "/scenarios/explore/contention/",
                                     "/scenarios/explore/hooks/",
                                     "/scenarios/explore/runtime/",
                                     "/scenarios/explore/plugin/",
                                     "/scenarios/explore/program/"});
  }
  const auto starts = [&](std::string_view prefix) { return frame.function.starts_with(prefix); };
  return frame.function.empty() || frame.function == "_start" ||
         std::ranges::any_of(std::array{"std::", "__gnu_cxx::", "testing::", "Catch::", "doctest::", "stressprim::"},
                             starts) ||
         mentions_any(file_name(frame.module),
                      {"libc.so", "libstdc++", "libgcc_s", "ld-linux", "stressprim", "primitives.so", "libtbb"});
}

std::string short_name(const std::string& function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::string_view rest = function; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with(anonymous)) rest.remove_prefix(anonymous.size());
    if (rest.starts_with("operator")) {
      const std::size_t end = rest.substr(8).starts_with("()") ? 10 : std::min(rest.find('(', 8), rest.size());
      if (depth == 0) name += rest.substr(0, std::min(end, rest.find("<", 10)));
      rest.remove_prefix(end - 1);
    } else if (rest.front() == '<' || rest.front() == '(' || rest.front() == '[') {
      ++depth;
    } else if (rest.front() == '>' || rest.front() == ')' || rest.front() == ']') {
      --depth;
    } else if (depth == 0 && rest.starts_with(" const")) {
      rest.remove_prefix(5);
    } else if (depth == 0 && rest.front() == ' ') {
      if (!rest.starts_with(" [") && !rest.starts_with(" <") && !rest.starts_with(" &")) name.clear();
    } else if (depth == 0) {
      name += rest.front();
    }
  }
  return name;
}

void Symbols::set_files(std::vector<LoadedFile> files, const std::string& program) {
  files_ = std::move(files);
  for (LoadedFile& file : files_) {
    std::error_code absent;
    if (file.path.empty()) file.path = std::filesystem::canonical(program, absent);
  }
}

DebugInfo* Symbols::info_at(std::uintptr_t address, const LoadedFile*& file) {
  const auto found = std::ranges::find_if(files_, [&](const LoadedFile& one) { return one.holds(address); });
  if (found == files_.end()) return nullptr;
  file = &*found;
  const auto [entry, fresh] = opened_.try_emplace(file->path);
  if (fresh && std::filesystem::exists(file->path)) entry->second = std::make_unique<DebugInfo>(file->path);
  return entry->second.get();
}

std::vector<results::Frame> Symbols::stack(std::span<const std::uintptr_t> return_addresses) {
  std::vector<results::Frame> frames;
  for (const std::uintptr_t address : return_addresses) {
    const LoadedFile* file = nullptr;
    DebugInfo* info = info_at(address - 1, file);
    if (info == nullptr) continue;
    for (const SourceLine& source : info->lines_at(address - 1 - file->base)) {
      results::Frame& frame =
          frames.emplace_back(results::Frame{short_name(source.function), source.file, source.line, file->path});
      // A `main` without lines that calls nothing but a framework came with it.
      frame.plumbing = is_plumbing(frame) || (frame.function == "main" && frame.line == 0 && frames.size() > 1 &&
                                              frames[frames.size() - 2].plumbing);
      if (frame.function == "operator()") frame.function = "a lambda";
      if (frame.function.ends_with("}::operator()")) frame.function.resize(frame.function.rfind("::"));
    }
  }
  return frames;
}

std::pair<std::string, std::size_t> Symbols::symbol_at(std::uintptr_t address) {
  const LoadedFile* file = nullptr;
  DebugInfo* info = info_at(address, file);
  if (info == nullptr) return {};
  const auto [symbol, offset] = info->symbol_at(address - file->base);
  return {short_name(symbol), offset};
}

std::string Symbols::global_at(std::uintptr_t address) {
  const auto [name, offset] = symbol_at(address);
  return name.empty() || offset == 0 ? name : name + "+" + std::to_string(offset);
}

results::Frame own_frame(const std::vector<results::Frame>& stack) {
  const auto rank = [](const results::Frame& frame) { return (frame.plumbing ? 2 : 0) + (frame.line == 0 ? 1 : 0); };
  return stack.empty() ? results::Frame{} : *std::ranges::min_element(stack, {}, rank);
}

std::string place_of(const results::Frame& frame) {
  return frame.line == 0 ? frame.function : file_name(frame.file) + ":" + std::to_string(frame.line);
}

}  // namespace stressprim::symbols
