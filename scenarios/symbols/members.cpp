#include <cstring>
#include <string_view>

#include <dwarf.h>

#include <stressprim/scenarios/symbols/members.hpp>

namespace stressprim::symbols {
namespace {

// Without typedefs and qualifiers.
std::optional<Dwarf_Die> type_of(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr) return std::nullopt;
  return dwarf_peel_type(&type, &type) == 0 ? std::optional(type) : std::nullopt;
}

std::size_t size_of(Dwarf_Die& type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

bool is_class(Dwarf_Die& type) {
  return dwarf_tag(&type) == DW_TAG_class_type || dwarf_tag(&type) == DW_TAG_structure_type;
}

void for_each_child(Dwarf_Die& parent, const auto& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

// The standard library's own members are passed through without a name, and the C library's end the path.
std::string path_in(Dwarf_Die& type, std::size_t offset) {
  if (dwarf_tag(&type) == DW_TAG_array_type) {
    std::optional<Dwarf_Die> element = type_of(type);
    const std::size_t size = element ? size_of(*element) : 0;
    return size == 0 ? "" : "[" + std::to_string(offset / size) + "]" + path_in(*element, offset % size);
  }
  std::string longest;
  for_each_child(type, [&](Dwarf_Die& member) {
    if ((dwarf_tag(&member) != DW_TAG_member && dwarf_tag(&member) != DW_TAG_inheritance) ||
        dwarf_hasattr(&member, DW_AT_declaration) != 0 || dwarf_hasattr(&member, DW_AT_bit_size) != 0) {
      return;
    }
    Dwarf_Attribute attribute;
    Dwarf_Word start = 0;
    Dwarf_Attribute* location = dwarf_attr(&member, DW_AT_data_member_location, &attribute);
    if (location != nullptr && dwarf_formudata(location, &start) != 0) return;
    std::optional<Dwarf_Die> inner = type_of(member);
    const std::string name = dwarf_diename(&member) != nullptr ? dwarf_diename(&member) : "";
    if (!inner || offset - start >= size_of(*inner) || name.starts_with("__")) return;
    const bool is_named = !name.empty() && !name.starts_with("_M_") && !name.starts_with("_vptr");
    const std::string path = (is_named ? "." + name : "") + path_in(*inner, offset - start);
    if (path.size() > longest.size()) longest = path;
  });
  return longest;
}

// A lambda reaches what it captures through members, so those of a class without a name are followed.
void guess_through(Dwarf_Die& variable, std::size_t block_size, std::size_t offset, std::vector<Member>& guesses) {
  std::optional<Dwarf_Die> pointer = type_of(variable);
  const int tag = pointer ? dwarf_tag(&*pointer) : 0;
  if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type) return;
  std::optional<Dwarf_Die> type = type_of(*pointer);
  if (!type || !is_class(*type)) return;
  const char* name = dwarf_diename(&*type);
  if (name == nullptr || std::string_view(name).starts_with("<lambda")) {
    return for_each_child(*type, [&](Dwarf_Die& member) {
      if (dwarf_tag(&member) == DW_TAG_member) guess_through(member, block_size, offset, guesses);
    });
  }
  const std::size_t size = size_of(*type);
  if (size == 0 || block_size % size != 0) return;
  const std::string path = path_in(*type, offset % size);
  if (!path.empty())
    guesses.push_back({(size == block_size ? "" : "[" + std::to_string(offset / size) + "]") + path, size,
                       std::string(name, std::strcspn(name, "<"))});
}

}  // namespace

std::optional<Member> member_of_variable(Dwarf_Die& scope, const std::string& name, std::size_t offset) {
  std::optional<Member> found;
  for_each_child(scope, [&](Dwarf_Die& child) {
    if (found || dwarf_tag(&child) == DW_TAG_inlined_subroutine) return;
    const bool is_variable = dwarf_tag(&child) == DW_TAG_variable;
    if (!is_variable) found = member_of_variable(child, name, offset);
    if (!is_variable || dwarf_diename(&child) == nullptr || name != dwarf_diename(&child)) return;
    Dwarf_Attribute attribute;
    Dwarf_Op* location = nullptr;
    std::size_t length = 0;
    const bool is_static = dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &attribute), &location, &length) == 0 &&
                           length == 1 && (location->atom == DW_OP_addr || location->atom == DW_OP_addrx);
    std::optional<Dwarf_Die> type = type_of(child);
    if ((is_static || dwarf_hasattr(&child, DW_AT_external) != 0) && type && offset < size_of(*type))
      found = {path_in(*type, offset), size_of(*type)};
  });
  return found;
}

void guess_members(Dwarf_Die& function, Dwarf_Addr address, std::size_t block_size, std::size_t offset,
                   std::vector<Member>& guesses) {
  for_each_child(function, [&](Dwarf_Die& child) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter || dwarf_tag(&child) == DW_TAG_variable) {
      guess_through(child, block_size, offset, guesses);
    } else if (dwarf_haspc(&child, address) == 1) {
      guess_members(child, address, block_size, offset, guesses);
    }
  });
}

}  // namespace stressprim::symbols
