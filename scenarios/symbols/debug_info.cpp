#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>
#include <string_view>

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <stressprim/scenarios/engine/detail/errors.hpp>
#include <stressprim/scenarios/symbols/debug_info.hpp>
#include <stressprim/scenarios/symbols/members.hpp>

namespace stressprim::symbols {
namespace {

// Only the file itself is read: the standard search may go to the network.
constexpr Dwfl_Callbacks own_file_only{
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                         char**) { return -1; },
    .section_address = dwfl_offline_section_address,
};

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return number;
}

// Build trees reach our headers through links, and compilers theirs through "..".
std::string real_path(Dwarf_Die& unit, const std::string& name) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  const std::filesystem::path file = std::filesystem::path(folder != nullptr ? folder : "") / name;
  std::error_code gone;
  const std::filesystem::path real = std::filesystem::canonical(file, gone);
  return gone ? file.lexically_normal() : real;
}

std::string function_of(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
  if (name == nullptr) name = dwarf_diename(&die);
  return name != nullptr ? demangled(name) : "";
}

// A lambda's function lies within the one that defines it, whose addresses do not include its own.
void index_functions(Dwarf_Die& scope, std::map<std::uintptr_t, std::uintptr_t>& offsets) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) continue;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr stop = 0;
    for (std::ptrdiff_t next = 0;
         tag == DW_TAG_subprogram && (next = dwarf_ranges(&child, next, &base, &start, &stop)) > 0;) {
      offsets.emplace(start, dwarf_dieoffset(&child));
    }
    index_functions(child, offsets);
  }
}

// Adds the calls that were inlined around `address` below `scope`, the innermost first.
void add_inlined_calls(Dwarf_Die& scope, Dwarf_Addr address, Dwarf_Files* files, std::vector<SourceLine>& lines) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_haspc(&child, address) != 1) continue;
    add_inlined_calls(child, address, files, lines);
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
      const char* file = dwarf_filesrc(files, number_of(child, DW_AT_call_file), nullptr, nullptr);
      lines.back().function = function_of(child);
      if (file != nullptr) lines.push_back({{}, file, static_cast<int>(number_of(child, DW_AT_call_line))});
    }
    return;
  }
}

// Null if no unit describes `address`. The index is only a first guess: Clang 14 leaves some functions out of it.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  if (unit != nullptr && dwarf_haspc(unit, address - bias) == 1) return unit;
  for (unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) == 1) break;
  }
  return unit;
}

// `indices` keeps what `index_functions` finds in each unit.
std::optional<Dwarf_Die> function_at(Dwarf_Die& unit, Dwarf_Addr address, auto& indices) {
  const auto [functions, is_new_unit] = indices.try_emplace(dwarf_dieoffset(&unit));
  if (is_new_unit) index_functions(unit, functions->second);
  auto above = functions->second.upper_bound(address);
  Dwarf_Die function;
  if (above == functions->second.begin() ||
      dwarf_offdie(dwarf_cu_getdwarf(unit.cu), (--above)->second, &function) == nullptr)
    return std::nullopt;
  return function;
}

}  // namespace

DebugInfo::DebugInfo(const std::filesystem::path& file)
    : session_(dwfl_begin(&own_file_only)), module_(dwfl_report_elf(session_, "file", file.c_str(), -1, 0, true)) {
  if (module_ == nullptr) {
    const std::string cause = dwfl_errmsg(-1);
    dwfl_end(session_);
    throw engine::BadInput(file.string() + ": " + cause);
  }
  dwfl_report_end(session_, nullptr, nullptr);
}

DebugInfo::~DebugInfo() { dwfl_end(session_); }

const std::vector<SourceLine>& DebugInfo::lines_at(std::uintptr_t offset) {
  const auto [entry, fresh] = lines_.try_emplace(offset);
  std::vector<SourceLine>& lines = entry->second;
  if (!fresh) return lines;

  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(module_, offset, bias);
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, offset - bias) : nullptr;
  const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
  if (file == nullptr) return lines = {{symbol_at(offset).first}};
  int line = 0;
  dwarf_lineno(row, &line);
  lines.push_back({{}, file, line});
  Dwarf_Files* files = nullptr;
  std::optional<Dwarf_Die> function = function_at(*unit, offset - bias, functions_);
  if (function && dwarf_getsrcfiles(unit, &files, nullptr) == 0)
    add_inlined_calls(*function, offset - bias, files, lines);
  lines.back().function = symbol_at(offset).first;
  for (SourceLine& source : lines) source.file = real_path(*unit, source.file);
  return lines;
}

std::optional<Member> DebugInfo::member_of_global(std::uintptr_t code, const std::string& name, std::size_t offset) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(module_, code, bias);
  return unit != nullptr ? member_of_variable(*unit, name, offset) : std::nullopt;
}

std::vector<Member> DebugInfo::members_of_block(std::uintptr_t code, std::size_t block_size, std::size_t offset) {
  std::vector<Member> guesses;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(module_, code, bias);
  std::optional<Dwarf_Die> function = unit != nullptr ? function_at(*unit, code - bias, functions_) : std::nullopt;
  if (function) guess_members(*function, code - bias, block_size, offset, guesses);
  return guesses;
}

std::pair<std::string, std::size_t> DebugInfo::symbol_at(std::uintptr_t offset) const {
  GElf_Off within = 0;
  GElf_Sym symbol;
  const char* name = dwfl_module_addrinfo(module_, offset, &within, &symbol, nullptr, nullptr, nullptr);
  if (name == nullptr || within >= symbol.st_size) return {};
  return {demangled(std::string(name, std::strcspn(name, "@"))), within};
}

std::vector<std::string> DebugInfo::source_files() const {
  std::set<std::string> seen;
  std::set<std::string> paths;
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
    Dwarf_Files* files = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrcfiles(unit, &files, &count) != 0) continue;
    for (std::size_t index = 0; index < count; ++index) {
      const char* file = dwarf_filesrc(files, index, nullptr, nullptr);
      if (file != nullptr && seen.insert(file).second) paths.insert(real_path(*unit, file));
    }
  }
  return {paths.begin(), paths.end()};
}

std::vector<std::string> DebugInfo::needed_libraries() const {
  const std::string entries = section(".dynamic");
  const std::string names = section(".dynstr");
  std::vector<std::string> needed;
  for (std::size_t at = 0; at + sizeof(GElf_Dyn) <= entries.size(); at += sizeof(GElf_Dyn)) {
    GElf_Dyn entry;
    std::memcpy(&entry, &entries[at], sizeof entry);
    if (entry.d_tag == DT_NEEDED && entry.d_un.d_val < names.size()) needed.emplace_back(&names[entry.d_un.d_val]);
  }
  return needed;
}

template <class Visit>
void DebugInfo::for_each_symbol(Visit visit) const {
  const int count = dwfl_module_getsymtab(module_);
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr address;
    const char* name = dwfl_module_getsym_info(module_, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr) visit(std::string_view(name), symbol, address);
  }
}

std::vector<std::string> DebugInfo::imports() const {
  std::vector<std::string> names;
  for_each_symbol([&](std::string_view name, const GElf_Sym& symbol, GElf_Addr) {
    if (symbol.st_shndx == SHN_UNDEF) names.emplace_back(name.substr(0, name.find('@')));
  });
  return names;
}

bool DebugInfo::defines(std::string_view wanted) const {
  bool found = false;
  for_each_symbol([&](std::string_view name, const GElf_Sym& symbol, GElf_Addr) {
    found = found || (symbol.st_shndx != SHN_UNDEF && name == wanted);
  });
  return found;
}

std::vector<Function> DebugInfo::functions() const {
  std::vector<Function> found;
  for_each_symbol([&](std::string_view name, const GElf_Sym& symbol, GElf_Addr address) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) return;
    Dwarf_Addr bias;
    Dwarf_Attribute attribute;
    Dwarf_Die* unit = unit_at(module_, address, bias);
    const char* producer = unit != nullptr ? dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)) : nullptr;
    found.push_back({std::string(name), address, symbol.st_size,
                     producer != nullptr && std::strstr(producer, "-fsanitize=thread") != nullptr});
  });
  return found;
}

std::map<std::uintptr_t, std::size_t> DebugInfo::function_extents() const {
  std::map<std::uintptr_t, std::size_t> extents;
  for_each_symbol([&](std::string_view, const GElf_Sym& symbol, GElf_Addr address) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0) extents[address] = symbol.st_size;
  });
  return extents;
}

template <class Visit>
void DebugInfo::for_each_section(Visit visit) const {
  Dwarf_Addr bias;
  Elf* file = dwfl_module_getelf(module_, &bias);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
    if (GElf_Shdr header; gelf_getshdr(section, &header) != nullptr) visit(file, section, header);
  }
}

static std::string_view bytes_of(Elf_Scn* section) {
  const Elf_Data* data = elf_rawdata(section, nullptr);
  return data != nullptr && data->d_buf != nullptr
             ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size)
             : "";
}

std::map<std::uintptr_t, std::string> DebugInfo::import_slots() const {
  std::map<std::uintptr_t, std::string> slots;
  for_each_section([&](Elf* file, Elf_Scn* section, const GElf_Shdr& header) {
    Elf_Scn* table = elf_getscn(file, header.sh_link);
    GElf_Shdr table_header;
    if (header.sh_type != SHT_RELA || gelf_getshdr(table, &table_header) == nullptr) return;
    GElf_Rela slot;
    for (int index = 0; gelf_getrela(elf_getdata(section, nullptr), index, &slot) != nullptr; ++index) {
      GElf_Sym symbol;
      if (gelf_getsym(elf_getdata(table, nullptr), static_cast<int>(GELF_R_SYM(slot.r_info)), &symbol) == nullptr)
        continue;
      const char* name =
          symbol.st_shndx == SHN_UNDEF ? elf_strptr(file, table_header.sh_link, symbol.st_name) : nullptr;
      if (name != nullptr && *name != '\0') slots[slot.r_offset] = name;
    }
  });
  return slots;
}

std::string_view DebugInfo::code_at(std::uintptr_t offset, std::size_t size) const {
  if (code_.empty()) {
    code_[0] = "";
    for_each_section([&](Elf*, Elf_Scn* section, const GElf_Shdr& header) {
      if ((header.sh_flags & SHF_EXECINSTR) != 0) code_[header.sh_addr] = bytes_of(section);
    });
  }
  const auto& [start, bytes] = *std::prev(code_.upper_bound(offset));
  return bytes.substr(std::min<std::size_t>(offset - start, bytes.size()), size);
}

std::string DebugInfo::section(std::string_view name) const {
  std::string bytes;
  for_each_section([&](Elf* file, Elf_Scn* section, const GElf_Shdr& header) {
    std::size_t names = 0;
    elf_getshdrstrndx(file, &names);
    const char* found = elf_strptr(file, names, header.sh_name);
    if (found != nullptr && found == name && bytes.empty()) bytes = bytes_of(section);
  });
  return bytes;
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name && symbol.starts_with("_Z") ? name.get() : symbol;
}

}  // namespace stressprim::symbols
